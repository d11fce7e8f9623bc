"""`audit`, `apply` and `monitor` on simulated tables: against their budgets, and at ten times the size."""

import shutil
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import ndtri

from benchmarks.timing import Result, Usage, best_time, whole_process
from complementarity.auditing.audit import audit

COMMAND = Path(sys.executable).with_name("complementarity")


@dataclass(frozen=True)
class Size:
    """With `series`, each item is one of them in one week."""

    rows: int
    items: int
    ais: int = 1
    series: int = 0
    people: int = 0
    segments: int = 0
    levels: int = 0
    files: int = 1

    def __str__(self) -> str:
        shape = f"{self.series:,} series × {WEEKS} weeks" if self.series else f"{self.rows:,} rows"
        return f"{shape} × {self.ais} AI"


def panel(series: int) -> Size:
    return Size(series * WEEKS, series * WEEKS, series=series)


WEEKS = 104
BASE = Size(100_000, 10_000, 3)
TENFOLD = {
    "rows": (BASE, replace(BASE, rows=1_000_000)),
    "clusters": (BASE, replace(BASE, items=100_000)),
    "AI columns": (BASE, replace(BASE, ais=30)),
    "series": (panel(1_000), panel(10_000)),
    "people": (replace(BASE, people=500), replace(BASE, people=5_000)),
    "segments": (replace(BASE, segments=100), replace(BASE, segments=1_000)),
    "levels": (Size(20_000, 20_000, levels=3), Size(20_000, 20_000, levels=30)),
    "files": (Size(10_000, 10_000, files=50), Size(100_000, 100_000, files=500)),
}
BUDGETS = {  # seconds and megabytes
    Size(2_000, 2_000): (2.5, None),
    Size(2_000, 400, 15): (2.5, None),
    Size(1_000_000, 1_000_000): (10.0, 1000),
    Size(1_000_000, 200_000, 15): (10.0, 1000),
    panel(10_000): (15.0, 1500),
}
APPLY_BUDGET = 5.0  # seconds for a million rows


def simulated(size: Size, run: int = 0) -> pd.DataFrame:
    """Each later `run` has new rows from the same world."""
    random, world = np.random.default_rng([run, 1]), np.random.default_rng(0)
    item = random.permutation(size.rows) % size.items
    truth = random.normal(size=size.items)
    signals = {"truth": truth[item], "human": truth[item] + random.normal(size=size.rows)}
    for number in range(size.ais):
        signals[f"ai_{number}"] = (truth + (1 + number / 2) * random.normal(size=size.items))[item]
    labels = {"item": np.char.add("q", item.astype(str)), "topic": np.char.add("t", (item % 8).astype(str))}
    if size.series:
        sizes = world.lognormal(3, 1, size.series)[item % size.series]
        signals = {name: sizes * (10 + values) for name, values in signals.items()}
        weeks = np.datetime64("2024-01-01") + 7 * (item // size.series + run * WEEKS)
        labels = {"sku": np.char.add("s", (item % size.series).astype(str)), "week": weeks.astype(str)}
    # People and segments have biases of their own, so that the rule needs their terms.
    for role, count in {"person": size.people, "segment": size.segments}.items():
        if count:
            groups = random.integers(count, size=size.rows) if role == "person" else item % count
            labels[role] = np.char.add("g", groups.astype(str))
            signals["human"] = signals["human"] + world.normal(size=count)[groups]
    table = pd.DataFrame(labels | signals)
    if size.levels:
        table = table.merge(
            pd.DataFrame({"quantile": np.arange(1, size.levels + 1) / (size.levels + 1)}), how="cross"
        )
        table[["human", "ai_0"]] = table[["human", "ai_0"]].add(ndtri(table["quantile"]), axis="index")
    return table.round(6)


def write(table: pd.DataFrame, folder: Path, files: int) -> Path:
    """The one file, or else their folder."""
    folder.mkdir()
    for number in range(files):
        pyarrow.csv.write_csv(
            pa.Table.from_pandas(table[number::files], preserve_index=False), folder / f"{number}.csv"
        )
    return folder if files > 1 else folder / "0.csv"


def by_command(size: Size, folder: Path) -> dict[str, Usage]:
    shutil.rmtree(folder)
    folder.mkdir()
    past, later = (write(simulated(size, run), folder / str(run), size.files) for run in (0, 1))
    commands: dict[str, list[str | Path]] = {
        "audit": [COMMAND, "audit", past, "--out", folder],
        "apply": [COMMAND, "apply", folder, later, "--out", folder / "combined.csv"],
        "monitor": [COMMAND, "monitor", folder, later, "--out", folder],
    }
    # A process inherits its parent's peak memory, so the commands start from a small, new one.
    with ProcessPoolExecutor(1, get_context("spawn")) as launcher:
        return dict(zip(commands, launcher.map(whole_process, commands.values()), strict=True))


def in_python(size: Size) -> dict[str, Usage]:
    frame = simulated(size)
    rule = audit(frame).rule
    return {"audit": usage(lambda: audit(frame).to_html()), "apply": usage(lambda: rule.apply(frame))}


def usage(work: Callable[[], object]) -> Usage:
    """The memory is what Python and NumPy allocate; the command's figure covers Arrow's too."""
    seconds = best_time(work, repeats=2)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Usage(seconds, peak / 2**20)


def against_budgets(folder: Path) -> Iterator[Result]:
    seconds = min(whole_process([COMMAND, "--help"]).seconds for _ in range(5))
    yield Result("complementarity --help", seconds, 0.3, "budget", 1)
    for size, (seconds, megabytes) in BUDGETS.items():
        used, work = by_command(size, folder), f"audit, {size}"
        yield Result(work, used["audit"].seconds, seconds, "budget", 1)
        if megabytes:
            yield Result(f"{work}, memory", used["audit"].megabytes, megabytes, "budget", 1, "MB")
            for name in ("apply", "monitor"):
                yield Result(f"{name}, {size}", used[name].seconds, APPLY_BUDGET, "budget", 1)
            yield Result(f"{work}, page", (folder / "report.html").stat().st_size / 1e6, 2, "budget", 1, "MB")


def against_themselves(way: str, run: Callable[[Size], dict[str, Usage]]) -> Iterator[Result]:
    run = cache(run)
    for what, (small, large) in TENFOLD.items():
        base = run(small)
        for name, used in run(large).items():
            work = f"{name} {way}, ten times the {what}"
            yield Result(work, used.seconds, base[name].seconds, "itself", 12)
            yield Result(f"{work}, memory", used.megabytes, base[name].megabytes, "itself", 12, "MB")


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from against_budgets(folder)
        yield from against_themselves("by command", lambda size: by_command(size, folder))
    yield from against_themselves("in Python", in_python)
