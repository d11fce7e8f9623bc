"""What the subcommands share as they run: progress, errors, and where their results go."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from complementarity.errors import InputError, command_line

LARGE_FILE = 2_000_000  # bytes; from here on, progress is shown


def folder_for(files: Sequence[Path], command: str) -> Path:
    from complementarity.tables.formats.files import split_name

    name = split_name(files[0].resolve() if files[0].is_dir() else files[0])[0]
    return Path(f"{'stdin' if name == '-' else name}-{command}")


@contextmanager
def session(*files: Path) -> Iterator[Callable[[str], None]]:
    """Shows the steps of a long job, and turns the user's mistakes into one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name need not fit the terminal's encoding
    # The sums here are too short to share out, and BLAS's threads stall badly on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        large = sum(file.stat().st_size for file in files if file.is_file()) > LARGE_FILE
        with command_line():
            yield lambda step: say(f"{step}...", err=True) if large else None
    except BrokenPipeError:  # as under `| head`; Typer ends quietly
        raise
    except (InputError, OSError) as error:
        say(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
    except MemoryError:
        say("Error: there is not enough memory for this table. Use a part of it.", err=True)
        raise typer.Exit(1) from None


def say(*lines: str, err: bool = False) -> None:
    from complementarity.display.rendering import printable

    for line in lines:
        print(printable(line), file=sys.stderr if err else sys.stdout, flush=True)
