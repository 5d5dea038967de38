"""Tests the caller's own implementation against the certified kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trilemma._errors import InputError
from trilemma._inputs import format_option
from trilemma._native import compare_kernel

Kernel: TypeAlias = Callable[[NDArray[np.float64], NDArray[np.float64], int], ArrayLike]


@dataclass(frozen=True, eq=False)
class Discrepancy:
    """Arguments on which a function is incorrect, shrunk until no simpler neighbour fails."""

    p: NDArray[np.float64]
    r: NDArray[np.float64]
    K: int
    # The function's value and the true one, or the exception that it raised.
    fault: str
    text: str

    def __repr__(self) -> str:
        return self.text


def find_discrepancy(function: Kernel, compares_weights: bool, absolute: float, relative: float,
                     full_support: bool, counts: dict[str, Any]) -> Discrepancy | None:
    if not callable(function):
        raise InputError(f"function must be callable, not {type(function).__name__}")
    arguments = {name: [format_option(value)] for name, value in counts.items()}

    def call_function(p: list[float], r: list[float], K: int) -> bytes | str:
        try:
            values = np.asarray(function(np.array(p), np.array(r), K))
            if values.ndim != 1 or values.dtype.kind == "c":
                raise TypeError(f"the result has the shape {values.shape} and the dtype "
                                f"{values.dtype}, but must be a vector of reals")
            return values.astype(np.float64).tobytes()
        except Exception as error:
            return f"{type(error).__name__}: {error}".encode(errors="replace").decode()

    # The games are extreme on purpose, and an overflow that matters is reported as a discrepancy.
    with np.errstate(all="ignore"):
        fields = compare_kernel(call_function, compares_weights, absolute, relative, arguments,
                                full_support)
    if fields is None:
        return None
    p, r, K, fault, text = fields
    return Discrepancy(np.array(p), np.array(r), K, fault, text)


def compare_curation(function: Kernel, *, absolute: float = 1e-9, relative: float = 1e-9,
                     trials: int = 200, seed: int = 1, max_states: int = 8,
                     max_pool: int = 10**9, full_support: bool = False) -> Discrepancy | None:
    """Compares function(p, r, K) with the curated distribution on random games.

    Returns None if no value is certainly further than absolute + relative * truth from the truth.
    NaN, a wrong length and an exception also count as discrepancies.
    """
    counts = {"trials": trials, "seed": seed, "max_states": max_states, "max_pool": max_pool}
    return find_discrepancy(function, False, absolute, relative, full_support, counts)


def compare_weights(function: Kernel, *, absolute: float = 1e-9, relative: float = 1e-9,
                    trials: int = 200, seed: int = 1, max_states: int = 8,
                    max_pool: int = 10**9, full_support: bool = False) -> Discrepancy | None:
    """As `compare_curation`, for a function that returns the weights H(p, r, K)."""
    counts = {"trials": trials, "seed": seed, "max_states": max_states, "max_pool": max_pool}
    return find_discrepancy(function, True, absolute, relative, full_support, counts)
