from snakemake.exceptions import WorkflowError

PROMPTING = config["prompting"]
PROMPTS, REPLIES = located(PROMPTING["prompts"]), located(PROMPTING["replies"])
MODELS = {name: model for name, model in PROMPTING["models"].items() if model}
PROMPTED_STUDIES = [study for study in ["forecastbench", "tess"] if study in STUDIES]  # the paper's
# Those whose replies enter an audit. One with a template is the user's own.
AUDITED_PROMPTS = {name: study for name, study in PROMPTING["studies"].items() if study}
OWN_PROMPTS = {name: study for name, study in AUDITED_PROMPTS.items() if "template" in study}
# The models that `./run ask` asks, by study. The user's own come first, so that the cap is spent on them.
ASKED = {
    **{name: study["send_to"] for name, study in (OWN_PROMPTS | AUDITED_PROMPTS).items() if study["send_to"]},
    **{name: PROMPTING["ask"] for name in PROMPTED_STUDIES if PROMPTING["ask"]},
}
ITEM_FILES = {
    "forecastbench": [
        f"{DOWNLOADS}/forecastbench/2024-07-21/{name}.json"
        for name in ["questions", "resolutions", "superforecasters"]
    ],
    "tess": ["results/forecasts/tess.csv", *downloads("tess/conditions.csv", "tess/outcomes.csv")],
    "markets_live": [
        "results/forecasts/markets_live.csv",
        *downloads("forecastbench/202[56]-*/questions.json"),
    ],
    **{name: [f"results/prompt_audits/{name}.questions.json"] for name in OWN_PROMPTS},
}
STAND_IN_WEIGHTS = ".tools/stand_in.gguf"
# No part of RESULTS, which the deposit packs.
PROMPT_AUDITS = expand("results/prompt_audits/{study}", study=AUDITED_PROMPTS)


def own_data(study):
    """The table and its options."""
    return OWN_PROMPTS[study].get("data") or OWN_TABLES.get(study)


def prompting_problems():
    named = {"ask": PROMPTING["ask"]}
    for name, study in AUDITED_PROMPTS.items():
        named[f"studies: {name}: send_to"] = study["send_to"]
        if name not in OWN_PROMPTS:
            if name not in PUBLIC_STUDIES:
                yield f"`prompting: studies` names {name}, which is switched off under `studies`."
        elif not own_data(name):
            yield f"`prompting: studies: {name}` needs `data`, or a table of that name under `studies`."
        elif not own_data(name).get("text"):
            yield f"`prompting: studies: {name}` needs its table's `text`: name the column that may be sent."
    for key, models in named.items():
        if unknown := sorted(set(models) - set(MODELS)):
            yield f"`prompting: {key}` names {', '.join(unknown)}, which `prompting: models` lacks."


if problems := list(prompting_problems()):
    raise WorkflowError("\n".join(problems))


def prompt_source(name, models):
    """As `read_experiments` takes it."""
    study = AUDITED_PROMPTS.get(name, {})
    common = {"models": list(models), "strategies": study.get("strategies")}
    if name not in OWN_PROMPTS:
        return common | {"reader": name, "prompts": f"{PROMPTS}/{name}", "replies": REPLIES}
    prompts = located(study["prompts"]) if "prompts" in study else f"{PROMPTS}/own"
    replies = f"{located(PROMPTING['private_replies'])}/{name}"
    return common | {"reader": "own", "prompts": prompts, "replies": replies}


def experiment(models_by_study):
    return {
        "sources": {name: prompt_source(name, models) for name, models in models_by_study.items()},
        "models": MODELS,
        "attempts": PROMPTING["attempts"],
    }


def item_inputs(studies):
    return {f"items_{name}": ITEM_FILES[name] for name in studies}


def replay_inputs(studies):
    sources = [prompt_source(name, MODELS) for name in studies]
    prompts = {file for each in sources for file in Path(each["prompts"]).glob("[!.]*")}
    if any(each["reader"] == "markets_live" for each in sources):  # which borrows these
        prompts.update(Path(PROMPTS).glob("forecastbench/[!.]*"))
    records = {file for each in sources for file in Path(each["replies"]).glob("*.jsonl")}
    return {**item_inputs(studies), "prompts": sorted(prompts), "records": sorted(records)}


def prompt_audit_inputs(wildcards):
    study = wildcards.study
    table = own_inputs(own_data(study), located) if study in OWN_PROMPTS else {"table": ITEM_FILES[study][0]}
    return {**replay_inputs([study]), **table}
