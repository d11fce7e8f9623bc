"""Labels, confidences and probabilities for each class."""

import numpy as np
import pandas as pd
import pytest

from complementarity.errors import InputError, Question

NAMES = np.array(["cat", "dog", "none"])


@pytest.fixture
def drawn():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 90)
    human, ai = (np.where(random.random(90) < 0.8, truth, random.integers(0, 3, 90)) for _ in range(2))
    return truth, human, ai, random.dirichlet([1, 1, 1], 90)


def test_a_side_gives_a_label_a_confidence_or_a_probability_for_each_class(read, drawn):
    truth, human, ai, chances = drawn
    table = pd.DataFrame(
        {
            "label": NAMES[truth],
            "human": np.char.upper(NAMES[human]),
            "model_label": NAMES[ai],
            "model_confidence": 0.7,
            **{
                f"llm_p_{name}": 100 * column
                for name, column in zip(NAMES[::-1], chances.T[::-1], strict=True)
            },
        }
    )
    for options in ({}, {"ai": ["model_label", "llm_*"]}):
        found = read(table.to_csv(index=False), **options).forecasts
        assert found.classes == tuple(NAMES) and found.truth.tolist() == truth.tolist()
        np.testing.assert_allclose(found.human, np.eye(3)[human])
        np.testing.assert_allclose(found.ai["model_label"], 0.15 + 0.55 * np.eye(3)[ai])
        np.testing.assert_allclose(found.ai["llm_p"], chances)


def test_classes_in_the_long_form(read, drawn):
    truth, human, ai, _ = drawn
    wide = pd.DataFrame({"item": range(90), "truth": NAMES[truth], "human": NAMES[human], "ai": NAMES[ai]})
    found = read(wide.melt(["item", "truth"], var_name="forecaster", value_name="forecast")).forecasts
    np.testing.assert_allclose(found.only_ai, np.eye(3)[ai])


def test_whole_numbers_get_a_question(read, drawn):
    truth, human, ai, chances = drawn
    table = pd.DataFrame({"item": range(90), "truth": truth, "human": human, "ai": ai})
    with pytest.raises(InputError, match="--classes or --continuous"):
        read(table)
    assert read(table, classes=True).forecasts.classes == ("0", "1", "2")
    assert read(table, continuous=True).forecasts.human.tolist() == human.tolist()
    assert not read(table.assign(ai=ai + 0.5)).forecasts.classes
    spread = table.drop(columns="ai").join(pd.DataFrame(chances).add_prefix("ai_"))
    np.testing.assert_allclose(read(spread).forecasts.only_ai, chances)


@pytest.mark.parametrize(
    ("no", "yes", "options"), [("Lost", "Won", {}), ("no churn", "churn", {}), ("B", "M", {"positive": "m"})]
)
def test_two_labels_are_yes_and_no(read, clean, no, yes, options):
    table = clean.assign(
        truth=np.where(clean["truth"], yes, no), human=np.where(clean["human"] > 0.5, yes, no)
    )
    table.loc[0, "truth"] = "pending"
    reading = read(table.assign(human_confidence="80%"), **options)
    found = reading.forecasts
    assert reading.yes_no and not found.classes and reading.layout.positive == yes
    np.testing.assert_array_equal(found.truth, clean["truth"].mask(clean.index == 0))
    np.testing.assert_allclose(found.human, np.where(clean["human"] > 0.5, 0.8, 0.2))
    assert found.only_ai.tolist() == clean["ai"].tolist()


def test_unclear_labels_are_refused(read, clean):
    table = clean.assign(truth=np.where(clean["truth"], "red", "black"))
    with pytest.raises(InputError, match=r"Which one means yes.*--positive 'red'"):
        read(table)
    with pytest.raises(InputError, match="'human', row 3: 'rde' is none of"):
        read(table.assign(human=table["truth"].mask(table.index == 3, "rde")), positive="red")
    with pytest.raises(InputError, match="'truth', row 3: 'rde' is the rarest"):
        read(table.assign(truth=table["truth"].mask(table.index == 3, "rde")))


def test_a_class_under_two_names_is_refused(read, drawn):
    truth, human, ai, _ = drawn
    table = pd.DataFrame({"truth": NAMES[truth], "human": NAMES[human], "ai": NAMES[ai]})
    with pytest.raises(InputError, match="'cat' are never forecast in 'ai', and its forecasts 'katze'"):
        read(table.assign(ai=table["ai"].replace("cat", "Katze")))


def test_probabilities_must_add_up(read, drawn):
    truth, human, _, chances = drawn
    table = (
        pd.DataFrame(chances, columns=NAMES).add_prefix("ai_").assign(truth=NAMES[truth], human=NAMES[human])
    )
    table.loc[4, "ai_cat"] += 0.5
    with pytest.raises(InputError, match=r"row 4.*add up to 1"):
        read(table)


@pytest.mark.parametrize("names", [["F", "N", "T"], ["+", "++", "+++"]])
def test_short_labels_are_classes(read, drawn, names):
    table = pd.DataFrame(np.array(names)[np.transpose(drawn[:3])], columns=["truth", "human", "ai"])
    assert read(table).forecasts.classes == tuple(names)


def test_a_label_that_usually_stands_for_a_gap(read, drawn):
    codes = np.transpose(drawn[:3])
    regions = pd.DataFrame(np.array(["APAC", "EU", "NA"])[codes], columns=["truth", "human", "ai"])
    with pytest.raises(Question, match=r"'NA' .* is also forecast") as raised:
        read(regions)
    assert read(regions, **raised.value.choices[0].keywords).forecasts.truth.tolist() == codes[:, 0].tolist()
    signs = read(regions.map({"APAC": "-", "EU": "+", "NA": "+"}.get))
    assert signs.yes_no and signs.forecasts.truth.tolist() == (codes[:, 0] > 0).tolist()


def test_one_odd_confidence_stops_the_reading(read, drawn):
    table = pd.DataFrame(NAMES[np.transpose(drawn[:3])], columns=["truth", "human", "ai"])
    with pytest.raises(InputError, match=r"'ai_confidence', row 0: '>0\.99'"):
        read(table.assign(ai_confidence=[">0.99", *["0.8"] * 89]))


def test_grades_ascend_and_a_fraction_is_split_between_its_neighbours(read, drawn):
    truth, human, ai = (np.array([2, 9, 10])[each] for each in drawn[:3])
    table = pd.DataFrame({"item": range(90), "truth": truth, "human": human, "ai": [9.25, 10.5, *ai[2:]]})
    found = read(table, ordinal=True).forecasts
    assert (
        found.is_ordinal and found.classes == ("2", "9", "10") and found.truth.tolist() == drawn[0].tolist()
    )
    np.testing.assert_allclose(found.only_ai, [[0, 0.75, 0.25], [0, 0, 1], *np.eye(3)[drawn[2][2:]]])
    with pytest.raises(InputError, match="'99' is none of the grades"):
        read(table.assign(ai=[99, *ai[1:]]), ordinal=True)


def test_grades_in_words_need_their_order(read, drawn):
    order = ["mild", "moderate", "grave"]
    table = pd.DataFrame(np.array(order)[np.transpose(drawn[:3])], columns=["truth", "human", "ai"])
    with pytest.raises(Question, match="from the lowest up"):
        read(table, ordinal=True)
    assert read(table, ordinal=True, classes=order).forecasts.truth.tolist() == drawn[0].tolist()


def test_peoples_ratings_beside_yes_and_no_are_scores(read, clean):
    steps = ["1", "2", "3", "4a", "4B", "4c", "5"]
    reading = read(clean.assign(human=(steps * 9)[:60]))
    assert reading.layout.scores == ["human"]
    assert reading.forecasts.human[:7].tolist() == [1, 2, 3, 4.25, 4.5, 4.75, 5]
    with pytest.raises(InputError, match="not a probability"):
        read(clean.assign(human=[2, *[0, 1] * 29, 1]))
