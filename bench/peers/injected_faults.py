"""Peers for the search: SciPy's differential evolution, and Hypothesis with target().

Each gets a hand-written float margin for an injected fault, at the easiest state count and with
K = 2, which is more information than trilemma gets. Neither certifies its counterexamples.
Each margin function has the name of its claim in bench/search.
"""

import time
from collections.abc import Callable, Sequence

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st
from scipy.optimize import differential_evolution

Margin = Callable[[np.ndarray, float], float]
Box = Sequence[tuple[float, float]]

# A margin above this could be rounding error.
VIOLATION_THRESHOLD = -1e-13


class StopSearch(BaseException):
    """Ends a peer's search. It is not an Exception, so Hypothesis does not shrink it."""


def compute_curated(p: np.ndarray, r: np.ndarray) -> np.ndarray:
    w = np.exp(r)
    return p * (2 * w[:, None] / (w[:, None] + w[None, :]) @ p)


def decode_game(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights, rewards = np.split(x, 2)
    return weights / weights.sum(), rewards


def compute_variance(p: np.ndarray, f: np.ndarray) -> float:
    return float(p @ (f - p @ f) ** 2)


def pinsker(x: np.ndarray, slip: float) -> float:
    p, q = (part / part.sum() for part in np.split(x, 2))
    return float(p @ np.log(p / q) - (1 + slip) * np.abs(p - q).sum() ** 2 / 2)


def hoeffding(x: np.ndarray, slip: float) -> float:
    p, r = decode_game(x)
    return float(p @ r + (1 - slip) * np.ptp(r) ** 2 / 8 - np.log(p @ np.exp(r)))


def gain_in_strength(x: np.ndarray, slip: float) -> float:
    p, r = decode_game(x)
    w = np.exp(r - r.max())
    return float((compute_curated(p, r) - p) @ w - (1 + slip) * compute_variance(p, w) / 2)


def gain_of_a_pair(x: np.ndarray, slip: float) -> float:
    p, r = decode_game(x)
    return float((1 - slip) * compute_variance(p, r) / 2 - (compute_curated(p, r) - p) @ r)


def step_of_a_pair(x: np.ndarray, slip: float) -> float:
    p, r = decode_game(x)
    return float((1 - slip) * np.ptp(r) / 8 - np.abs(compute_curated(p, r) - p).sum() / 2)


def narrow_peak(v: np.ndarray, slip: float) -> float:
    x, y, z = v
    depth = (x - 17.3) ** 2 + 100 * (y - x * x / 10) ** 2 + 1e4 * (z + y) ** 2
    return float(1 - slip - 1 / (1 + depth))


TWO_STATES = [(1e-9, 1.0)] * 2 + [(-5.0, 5.0)] * 2
SAMPLE_FAULTS: list[tuple[Margin, Box]] = [
    (pinsker, [(1e-9, 1.0)] * 4),
    (hoeffding, TWO_STATES),
    (gain_in_strength, TWO_STATES),
    (gain_of_a_pair, TWO_STATES),
    (step_of_a_pair, TWO_STATES),
    (narrow_peak, [(-50.0, 50.0)] * 3),
]


def run_differential_evolution(objective: Callable[[np.ndarray], float], box: Box,
                               run: int) -> None:
    differential_evolution(objective, box, seed=run, tol=0, polish=False)


def run_hypothesis(objective: Callable[[np.ndarray], float], box: Box, run: int) -> None:
    @seed(run)
    @settings(max_examples=400, database=None, deadline=None,
              phases=[Phase.generate, Phase.target], suppress_health_check=list(HealthCheck))
    @given(st.tuples(*(st.floats(low, high) for low, high in box)))
    def test(x: tuple[float, ...]) -> None:
        target(-objective(np.array(x)))

    test()


def time_search(peer: Callable[..., None], margin: Margin, box: Box, slip: float,
                timeout: float) -> float | None:
    start = time.process_time()
    min_margin = 0.0

    def objective(x: np.ndarray) -> float:
        nonlocal min_margin
        value = margin(x, slip)
        min_margin = min(min_margin, value)
        if min_margin < VIOLATION_THRESHOLD or time.process_time() - start > timeout:
            raise StopSearch
        return value

    try:
        for run in range(1, 10**6):
            peer(objective, box, run)
    except StopSearch:
        pass
    return time.process_time() - start if min_margin < VIOLATION_THRESHOLD else None
