"""Working in blocks changes no result."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx
from signals import seeds

from complementarity import blockwise, fit_classifier, fit_rule
from complementarity.labels import Labels
from complementarity.parallel import once


@settings(max_examples=10)
@given(seeds)
def test_products_and_blocks_equal_the_whole(seed):
    random = np.random.default_rng(seed)
    first, second = np.split(random.normal(size=(5, random.integers(1, 60_000))), [3])
    assert blockwise.products(first, second) == approx(first @ second.T)
    assert np.array_equal(
        blockwise.by_blocks(np.hypot, first.T, second.T[:, :1]), np.hypot(first.T, second.T[:, :1])
    )


@pytest.mark.parametrize("kind", ["amounts", "classes"])
def test_a_rule_does_not_depend_on_the_size_of_the_blocks(kind, monkeypatch):
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 20_000))
    signals, found = [truth, truth + slip, truth + noise], []
    for cells in (10**6, 1000):
        monkeypatch.setattr(blockwise, "BLOCK_CELLS", cells)
        rule = fit_rule(*signals) if kind == "amounts" else fit_classifier(*np.digitize(signals, [-1, 0, 1]))
        found.append((rule.gain.reduction.estimate, rule.evidence.beta_low))
    assert found[0] == approx(found[1], rel=1e-8)


def test_small_whole_numbers_are_labelled_as_any_others():
    values = np.random.default_rng(0).integers(0, 40, 60)
    counted, hashed = Labels.of(values), Labels.of(values + 1000)
    assert np.array_equal(counted.codes, hashed.codes) and list(counted.names + 1000) == list(hashed.names)


def test_threads_that_ask_at_once_share_one_result():
    class Maker:
        @once
        def made(self, size):
            return np.sort(np.random.default_rng(0).random(size))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(Maker().made, [200_000] * 8))
    assert all(each is results[0] for each in results)
