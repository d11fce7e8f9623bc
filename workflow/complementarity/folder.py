"""Results, written whole or not at all."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from complementarity.errors import InputError


def write_file(file: Path, pieces: Iterable[bytes]) -> None:
    with _scratch(file.parent) as scratch:
        with (scratch / file.name).open("wb") as draft:
            draft.writelines(pieces)
        _move(scratch / file.name, file)


def write_folder(folder: str | Path, contents: Mapping[str, str | None]) -> None:
    """Write each named file, or remove it where its text is None. Other files in the folder stay.

    Nothing is touched until every file is written in full, and a failure after that puts the old files back.
    """
    folder = Path(folder).resolve()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{str(folder)!r} is a file, and a folder is wanted. Give another name.")
    with _scratch(folder if folder.exists() else folder.parent) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        for name, text in contents.items():
            if text is not None:
                (new / name).write_text(text, encoding="utf-8", errors="replace", newline="")
        if not folder.exists():
            new.rename(folder)
            return
        old.mkdir()
        for name in contents:
            if (folder / name).exists():
                shutil.copy2(folder / name, old / name)
        changed = []
        try:
            for name in contents:
                _move(new / name, folder / name)
                changed.append(name)
        except BaseException:
            for name in changed:
                _move(old / name, folder / name)
            raise


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """Not a `TemporaryDirectory`: on Windows, a file that is moved out of one stays closed to other users."""
    scratch = parent / f".draft-{uuid4().hex}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    """A target that is replaced keeps its permissions. With no source, it goes."""
    if not source.exists():
        target.unlink(missing_ok=True)
        return
    if target.is_file():
        shutil.copymode(target, source)
    source.replace(target)
