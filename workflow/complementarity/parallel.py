"""Work on a large table, shared between threads. NumPy releases the interpreter while it computes."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

THREADS = 2  # each one holds its own copies of the table's columns
ROWS_FOR_THREADS = 50_000  # on fewer, they only wait for each other

Item = TypeVar("Item")
Result = TypeVar("Result")


def for_each(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> dict[Item, Result]:
    items = list(items)
    if len(items) < 2 or rows < ROWS_FOR_THREADS:
        return {item: work(item) for item in items}
    with ThreadPoolExecutor(THREADS) as pool:
        return dict(zip(items, pool.map(work, items), strict=True))
