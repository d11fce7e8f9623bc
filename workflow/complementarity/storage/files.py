"""Opening and writing a saved rule's file, in any version of its format."""

import json
from pathlib import Path

from pydantic import ValidationError

from complementarity.errors import InputError
from complementarity.storage import version_1, version_2
from complementarity.storage.format import FORMAT, VERSION, built, decoded
from complementarity.storage.saved_rule import SavedRule

RULE_FILE = "rule.json"


def load_rule(path: str | Path) -> SavedRule:
    """Open the rule that an audit saved, in any version of its format.

    Args:
        path: A rule.json, or the audit's folder.

    >>> from tempfile import TemporaryDirectory
    >>> from complementarity import audit
    >>> from complementarity.example import simulated_study
    >>> with TemporaryDirectory() as folder:
    ...     audit(simulated_study()).save(folder)
    ...     load_rule(folder).recommendation
    'combine'
    """
    path = Path(path, RULE_FILE) if Path(path).is_dir() else Path(path)
    try:
        content = json.loads(path.read_bytes(), parse_constant=_refuse)
        if (name := content.pop("format")) != FORMAT:
            raise ValueError(f"its format is {name!r}")
        if (version := content.pop("version")) in (1, 2):
            return version_2.migrated(version_1.upgraded(content) if version == 1 else content)
        if version == VERSION:
            return built(SavedRule, decoded(content))
        problem = f"has version {version!r}, but this release reads up to version {VERSION}. Upgrade it."
    except OSError as error:
        problem = f"cannot be opened: {error.strerror}."
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"is damaged ({'.'.join(map(str, first['loc'][1:5]))}: {first['msg']})."
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = f"is not the {RULE_FILE} of an audit, or is damaged ({type(error).__name__}: {error})."
    raise InputError(f"The rule {str(path)!r} {problem}")


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number in JSON")
