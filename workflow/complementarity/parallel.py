"""Work on a large table, shared between threads. NumPy releases the interpreter while it computes."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from threading import Lock
from typing import Any, TypeVar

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


def once(method: Callable[..., Result]) -> Callable[..., Result]:
    """Keeps a method's result for each set of arguments. A thread waits for one that another has begun."""

    @wraps(method)
    def kept(self: Any, *arguments: Any) -> Result:
        results = vars(self).setdefault(f"_{method.__name__}", {})
        lock, result = results.setdefault(arguments, (Lock(), []))
        with lock:
            if not result:
                result.append(method(self, *arguments))
        return result[0]

    return kept
