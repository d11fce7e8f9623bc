"""Arithmetic on a large table, a block of rows at a time, so that it stays in the processor's cache."""

import math
from collections.abc import Callable

import numpy as np

from complementarity.arrays import Floats

BLOCK_CELLS = 24_576  # of rows × columns
STRETCH = 512  # values


def blocks(shape: tuple[int, ...]) -> list[slice]:
    """Of the first axis."""
    size = -(-BLOCK_CELLS // math.prod(shape[1:]))
    return [slice(start, min(start + size, shape[0]), 1) for start in range(0, shape[0], size)]


def by_blocks(function: Callable[..., Floats], *arrays: Floats) -> Floats:
    """`function(*arrays)`, where each row of the result depends only on that row of the arrays."""
    parts = blocks(max((each.shape for each in arrays), key=len))
    if len(parts) < 2:
        return function(*arrays)
    for rows in parts:
        part = function(*(each[rows] for each in arrays))
        if rows is parts[0]:
            result = np.empty_like(part, shape=(len(arrays[0]), *part.shape[1:]))
        result[rows] = part
    return result


def products(first: Floats, second: Floats) -> Floats:
    """`first @ second.T` for a few long rows. BLAS is several times quicker at short stretches of them."""
    whole = first.shape[1] // STRETCH * STRETCH
    total = first[:, whole:] @ second[:, whole:].T
    if whole:
        left, right = (each[:, :whole].reshape(len(each), -1, STRETCH) for each in (first, second))
        total += (left.swapaxes(0, 1) @ right.transpose(1, 2, 0)).sum(axis=0)
    return total
