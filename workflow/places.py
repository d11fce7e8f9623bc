"""Where a rule finds files. With `--directory`, or as a module, the build runs outside the checkout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def source(path: str | Path) -> str:
    """A file of the checkout.

    In the checkout itself the path is relative, so that moving it reruns nothing. Elsewhere it is absolute,
    which also keeps a module's `prefix` off it.
    """
    return str(path if Path.cwd() == ROOT else ROOT / path)


def optional_source(path: str) -> list[str]:
    return [source(path)] if (ROOT / path).exists() else []


def located(setting: str) -> str:
    """A path in the settings: in the working directory, unless only the checkout has it."""
    path = Path(setting).expanduser()
    if Path.cwd() == ROOT or (not path.exists() and (ROOT / path).exists()):
        return source(path)
    return str(path.absolute())
