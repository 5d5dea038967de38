"""Peer: Bradley-Terry weights by the collapsed rule in plain NumPy. Nothing is certified."""

import numpy as np

# The smallest rule that reaches about 40 bits: a step, and the nodes up to a cut collapsed to ten.
STEP = 0.305
CUT = 11.0
GAUSS_NODES = 10


def compute_collapsed_nodes() -> tuple[np.ndarray, np.ndarray]:
    q = np.exp(-STEP)
    k = np.arange(GAUSS_NODES)
    up = q**k * (1 - q ** (k + 1)) ** 2 / ((1 - q ** (2 * k + 1)) * (1 - q ** (2 * k + 2)))
    k = k[1:]
    down = q**k * (1 - q**k) ** 2 / ((1 - q ** (2 * k)) * (1 - q ** (2 * k + 1)))
    jacobi = np.diag(up + np.append(0, down)) + np.diag(np.sqrt(up[:-1] * down), -1)
    roots, vectors = np.linalg.eigh(jacobi)
    return CUT * roots, STEP * CUT / (1 - q) * vectors[0] ** 2


NODES, WEIGHTS = compute_collapsed_nodes()


class Curator:
    """Precomputes one table of exp(-s w) - 1, which suffices for a small reward range."""

    def __init__(self, rewards: np.ndarray, pool: int) -> None:
        shifted = rewards - rewards.max()
        count = int((np.log(29 / CUT) - shifted.min()) / STEP) + 1
        tail_nodes = CUT * np.exp(STEP * np.arange(1, count + 1))
        self.draws = pool - 1
        self.strengths = np.exp(shifted)
        self.weights = np.concatenate([WEIGHTS, STEP * tail_nodes])
        self.table = np.outer(np.concatenate([NODES, tail_nodes]) / -pool, self.strengths)
        np.expm1(self.table, out=self.table)

    def __call__(self, masses: np.ndarray) -> np.ndarray:
        amplitudes = self.weights * np.exp(self.draws * np.log1p(self.table @ masses))
        return self.strengths * (amplitudes @ self.table + amplitudes.sum())
