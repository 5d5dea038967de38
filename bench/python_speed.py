"""Times the Python package against plain NumPy and against the C++ call, on one thread."""

import subprocess
import time
import timeit
from collections.abc import Callable

import numpy as np

import trilemma
from kernel_speed import BUILD, REWARD_RANGE, print_row
from peers.weights_numpy import Curator

WEIGHT_SIZES = [3, 16, 64, 256, 1000, 4096, 10**4, 10**5, 10**6]
GAME_SIZES = [3, 5, 16, 256, 4096]
POOL_SIZE = 8
ROUNDS = 20
# The two sides alternate this many times, and the minimum time of each is reported.
PASS_COUNT = 5


def draw_rewards(state_count: int, seed: int) -> np.ndarray:
    random = np.random.default_rng([state_count, seed])
    return REWARD_RANGE * random.permutation([0, 1, *random.random(state_count - 2)])


def time_function(function: Callable[[], object], number: int, repeat_count: int) -> float:
    times = timeit.repeat(function, timer=time.process_time, number=number, repeat=repeat_count)
    return min(times) / number


def print_weight_row(state_count: int) -> None:
    r = draw_rewards(state_count, 0)
    p = np.random.default_rng(state_count).dirichlet(np.ones(state_count))
    functions = (lambda: trilemma.compute_weights(p, r, POOL_SIZE, bits=40),
                 lambda: Curator(r, POOL_SIZE)(p))
    np.testing.assert_allclose(np.asarray(functions[0]()), functions[1](), rtol=1e-9)
    number = max(1, min(200, 10**5 // state_count))
    times = np.min([[time_function(function, number, 2) for function in functions]
                    for _ in range(PASS_COUNT)], axis=0)
    print_row("`compute_weights`; NumPy", (state_count, POOL_SIZE), times[0], times[1], 2)


def print_game_row(state_count: int) -> None:
    r_O, r_P = draw_rewards(state_count, 1), draw_rewards(state_count, 2)
    repeat_count = 50 if state_count < 1000 else 1

    def time_cpp_call() -> float:
        command = [BUILD / "bench/run_game_bench", state_count, POOL_SIZE, ROUNDS, repeat_count]
        return float(subprocess.check_output(list(map(str, command)),
                                             input=r_O.tobytes() + r_P.tobytes()))

    def run_python_call() -> object:
        return trilemma.run_game(r_O, r_P, POOL_SIZE, POOL_SIZE, rounds=ROUNDS, jobs=1)

    python, cpp = np.min([[time_function(run_python_call, 1, repeat_count), time_cpp_call()]
                          for _ in range(PASS_COUNT)], axis=0)
    mark = "" if python <= 1.1 * cpp else ", missed"
    print(f"| {state_count:,} | {1e3 * python:,.2f} ms | {1e3 * cpp:,.2f} ms "
          f"| {python / cpp - 1:+.1%} | 10%{mark} |", flush=True)


def main() -> None:
    print("| Path; peer | States | K | trilemma | Peer | Ratio | Target |\n" + "|---" * 7 + "|")
    for state_count in WEIGHT_SIZES:
        print_weight_row(state_count)
    print("\n| States | `run_game` in Python | In C++ | Overhead | Target |\n" + "|---" * 5 + "|")
    for state_count in GAME_SIZES:
        print_game_row(state_count)


if __name__ == "__main__":
    main()
