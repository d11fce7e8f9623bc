"""What goes into the deposit, and under which name. Only the standard library: the Snakefile imports this."""

import copy
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from replication.studies.catalogue import Study, files_within, matches, own_paths, own_tables, read_catalogue
from replication.studies.sources import Source

TOP = "complementarity"
SUMS = "SHA256SUMS"
MIRROR = "mirror"  # the downloads that may be shared, laid out so that a rebuild finds them
OFFICIAL_ARCHIVE = f"{MIRROR}/official_forecast_sets.tar.gz"

# A list of what to take, not of what to leave: a user's data or keys can lie anywhere in a checkout.
SOURCE_FILES = [
    *["Snakefile", "run", "pyproject.toml", ".gitignore", ".ci/run", "results/README.md"],
    *["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "CITATION.cff", "LICENSE"],
    *["resources/sources.tsv", "resources/studies.tsv", "resources/tess_topics.csv"],
    "resources/topics/clusterings.json",
]
SOURCE_FOLDERS = {
    ".ci": "sh",
    ".github": "yml",
    "benchmarks": "py",
    "docs": "md png svg",
    "envs": "yaml txt",
    "profiles": "yaml",
    "tests": "py sh json",
    "tests/storage/rules_version_2": "csv",
    "workflow": "py smk yaml typ rst jinja txt tex html css js typed",
}
# Under results/: what is named after a study, yet holds none of the forecasts in that study's files.
NOT_A_STUDYS_ROWS = ["forecasts/*.dropped.csv", "prompted/*", "statistics/*", "topics/*"]


def source_files(root: Path) -> list[str]:
    found = [root / name for name in SOURCE_FILES]
    for folder, suffixes in SOURCE_FOLDERS.items():
        found += [file for file in (root / folder).rglob("[!.]*") if file.suffix[1:] in suffixes.split()]
    return sorted(str(file.relative_to(root)) for file in found if file.is_file())


def restricted_studies(studies: Iterable[Study], sources: Sequence[Source]) -> list[str]:
    """Those with a file that may not be shared."""
    return [study.name for study in studies if not all(each.may_be_shared for each in study.sources(sources))]


def may_be_shared(result: str, restricted: Collection[str]) -> bool:
    """A result that is named after a restricted study stays out, unless it is known to hold none of its rows.

    It goes whole: a rebuild in the deposit would take a table with fewer rows for the real thing.
    """
    inside = result.removeprefix("results/")
    return set(re.split(r"[/.]", inside)).isdisjoint(restricted) or matches(inside, NOT_A_STUDYS_ROWS)


def withholds_studies(config: dict[str, Any]) -> bool:
    return bool(own_tables(config)) and not config["archive"]["include_own_tables"]


def portable(
    config: dict[str, Any], official_archive: str, locate: Callable[[str], str] = str
) -> tuple[dict[str, Any], dict[str, str]]:
    """The settings as the deposit states them, and the file behind each name that they mention."""
    settings = copy.deepcopy(config)
    files: dict[str, str] = {}
    settings["mirrors"] = [MIRROR]

    for name, study in own_tables(settings).items():
        if withholds_studies(config):
            del settings["studies"][name]
            if name in read_catalogue():  # the table took a public study's place
                settings["studies"][name] = False
            settings["headline_forecasters"].pop(name, None)
        else:
            files |= _moved_tables(name, study)

    settings["official_forecasts"]["archive"] = OFFICIAL_ARCHIVE
    if settings["official_forecasts"]["sets"]:
        files[OFFICIAL_ARCHIVE] = official_archive

    prompting = settings["prompting"]
    # The templates of a user's own studies stay out, as their replies do, even if their tables go in.
    prompting["studies"] = {
        name: study for name, study in prompting["studies"].items() if study and "template" not in study
    }
    prompting["private_replies"] = "private/replies"
    for kind, pattern in {"prompts": "*/[!.]*", "replies": "*.jsonl"}.items():
        folder, prompting[kind] = Path(locate(prompting[kind])), f"resources/{kind}"
        files |= {f"resources/{kind}/{file.relative_to(folder)}": str(file) for file in folder.glob(pattern)}
    for model in filter(None, prompting["models"].values()):
        if "base_url" in model:
            model["base_url"] = re.sub(r"(?<=//)[^/]*@|\?.*", "", model["base_url"])  # may hold a password
    return settings, dict(sorted(files.items()))


def _moved_tables(name: str, study: dict[str, Any]) -> dict[str, str]:
    """Points an own table's settings into the deposit, and gives the file behind each name there.

    Several files keep their own names and their folders', which may say who made the forecasts.
    """
    paths = {
        key: [Path(each).absolute() for each in own_paths(study.get(key))] for key in ("table", "outcomes")
    }
    every = [*paths["table"], *paths["outcomes"]]
    if len(every) == 1 and not every[0].is_dir():
        original, study["table"] = own_paths(study["table"])[0], f"own_tables/{name}{every[0].suffix}"
        return {study["table"]: original}
    root = os.path.commonpath([path.parent for path in every])

    def moved(path: str | Path) -> str:
        return f"own_tables/{name}/{Path(path).relative_to(root)}"

    study |= {key: list(map(moved, each)) for key, each in paths.items() if each}
    single = [str(path) for path in every if not path.is_dir()]
    return {moved(file): file for file in [*single, *files_within(map(str, every))]}


def key_variables(config: dict[str, Any]) -> Iterable[str]:
    models = filter(None, config["prompting"]["models"].values())
    return {"OPENAI_API_KEY", "HF_TOKEN"} | {
        model["key_variable"] for model in models if model.get("key_variable")
    }
