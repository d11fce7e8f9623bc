"""Completes and checks the settings before any job starts."""

import hashlib
import os
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config

from places import ROOT
from replication.studies.catalogue import own_tables, public_studies, read_catalogue


def complete_settings(config: dict[str, Any]) -> None:
    """Whatever is not given comes from the checkout's config.yaml, which a module does not load itself."""
    settings = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    update_config(settings, config)
    config.clear()
    config.update(settings)
    problems = schema_problems(config)
    if not problems and not public_studies(config) and not own_tables(config):
        problems = ["studies: at least one must be switched on"]
    if problems:
        raise WorkflowError("The settings are not valid:\n  " + "\n  ".join(sorted(problems)))


def pin_settings(config: dict[str, Any], module: str | None, starts_build: bool) -> str:
    """The environment variable that hands a digest of the build's settings to its jobs.

    A cluster job reads the settings again, but Snakemake records it under those that the build began with.
    """
    variable = f"COMPLEMENTARITY_SETTINGS_{module or ''}"
    listings = [(ROOT / f"resources/{name}.tsv").read_bytes() for name in ("studies", "sources")]
    digest = hashlib.sha256(repr([config, listings]).encode()).hexdigest()
    if starts_build:
        os.environ[variable] = digest
    if os.environ.setdefault(variable, digest) != digest:
        raise WorkflowError("The settings were changed after this build began. Run it again to use them.")
    return variable


def schema_problems(config: dict[str, Any]) -> list[str]:
    """Snakemake's `validate` would print the whole schema at a mistake."""
    schemas = {file.name: yaml.safe_load(file.read_bytes()) for file in ROOT.glob("workflow/schemas/*.yaml")}
    registry = Registry().with_resources(
        (name, Resource.from_contents(schema)) for name, schema in schemas.items()
    )
    schema = schemas["config.schema.yaml"]
    studies = schema["properties"]["studies"]
    studies["properties"] = {
        name: {"type": "boolean"}
        if study.in_paper
        else {**studies["additionalProperties"], "if": {"not": {"type": "boolean"}}}
        for name, study in read_catalogue().items()
    }
    errors = Draft202012Validator(schema, registry=registry).iter_errors(config)
    return [f"{'.'.join(map(str, error.path)) or 'top level'}: {_reason(error)}" for error in errors]


def _reason(error: ValidationError) -> str:
    """A key that is refused on purpose says why."""
    return error.schema.get("description", error.message) if error.validator == "not" else error.message
