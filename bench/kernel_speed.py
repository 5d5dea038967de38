"""Times certified weights, rounds and limits against their peers, on one thread."""

import json
import re
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from peers.weights_numpy import Curator

BUILD = Path(__file__).resolve().parent.parent / "build"
SIZES = [(3, 8), (16, 64), (256, 1000), (4096, 10**6)]
FRESH_SIZES = [(500, 8), (500, 1000), (5000, 64)]
REWARD_RANGE = 5
# The integrator is timed on this many states of a game, and extrapolates from them.
PEER_STATES = 512
# The minimum time is reported. In a virtual machine, the first access to a page is much slower.
REPEATS = 12


class Game:
    """Distinct random rewards that span the whole range, and random masses."""

    def __init__(self, directory: str, states: int) -> None:
        random = np.random.default_rng(states)
        grid = 10**7 * REWARD_RANGE
        inner = [random.choice(grid - 1, states - 2, replace=False) + 1 for _ in range(2)]
        self.owner, self.public = (random.permutation([0, grid, *r]) / 10**7 for r in inner)
        counts = random.integers(1, 1000, states)
        self.masses = counts / counts.sum()
        self.path = f"{directory}/{states}.csv"
        write_game(self.path, self.owner, self.public, counts)


def write_game(path: str, *columns: np.ndarray) -> None:
    rows = (f"s{x},{a:.7f},{b:.7f},{p}\n" for x, (a, b, p) in enumerate(zip(*columns)))
    Path(path).write_text("state,r_O,r_P,p0\n" + "".join(rows))


def run_program(program: str, *arguments: object) -> str:
    command = [str(part) for part in (BUILD / program, *arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_benchmark(name: str, path: str, pool: int, bits: int, repeats: int) -> dict[str, Any]:
    """The fastest of `repeats` runs of benchmark `name`, with its CPU time in seconds."""
    options = [f"--benchmark_filter=^{name}(/iterations|$)", "--benchmark_format=json",
               "--benchmark_min_time=0.05", f"--benchmark_repetitions={repeats}"]
    runs = json.loads(run_program("bench/kernel_bench", path, pool, bits, *options))["benchmarks"]
    if errors := [run["error_message"] for run in runs if "error_message" in run]:
        raise RuntimeError(errors[0])
    best = min((run for run in runs if run["run_type"] == "iteration"), key=lambda r: r["cpu_time"])
    return {**best, "seconds": best["cpu_time"] * 1e-9}


def time_trilemma(name: str, path: str, pool: int, bits: int) -> float:
    return run_benchmark(name, path, pool, bits, REPEATS)["seconds"]


def time_integrator(game: Game, pool: int, bits: int) -> float:
    texts = [run_program("bench/arb_peer", game.path, pool, bits, PEER_STATES) for _ in range(3)]
    return min(float(re.findall(r"extrapolated_seconds=(\S+)", text)[0]) for text in texts)


def time_numpy(function: Callable[[], object], number: int) -> float:
    times = timeit.repeat(function, timer=time.process_time, number=number, repeat=REPEATS)
    return min(times) / number


def run_command(name: str, game: Game, *options: object) -> dict[str, Any]:
    return json.loads(run_program("trilemma", name, game.path, "--json", "--jobs", 1, *options))


def check_agreement(states: list[dict[str, Any]], field: str, values: np.ndarray) -> None:
    """Asserts that the peer's `values` match `field` of each state."""
    np.testing.assert_allclose([float(state[field]["lo"]) for state in states], values, rtol=1e-9)


def format_duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def print_row(path: str, size: tuple[int, int], own_seconds: float, peer: float,
              target: int) -> None:
    speedup = peer / own_seconds
    ratio = f"{speedup:,.0f}" if speedup >= 10 else f"{speedup:.1f}"
    mark = "" if speedup >= target else ", missed"
    print(f"| {path} | {size[0]:,} | {size[1]:,} | {format_duration(own_seconds)} "
          f"| {format_duration(peer)} | {ratio}x | {target:,}x{mark} |", flush=True)


def print_weight_rows(directory: str) -> None:
    games = [(Game(directory, size[0]), size) for size in SIZES]
    for bits, targets in [(40, (300, 1500)), (256, (15, 40))]:
        for game, size in games:
            peer = time_integrator(game, size[1], bits)
            for name, target in zip(["included", "reused"], targets):
                own_seconds = time_trilemma(f"table_{name}", game.path, size[1], bits)
                print_row(f"Weights, {bits} bits, table {name}; Arb", size,
                          own_seconds, peer, target)
    for game, size in games:
        def compute_weights() -> np.ndarray:
            return Curator(game.owner, size[1])(game.masses)
        check_agreement(run_command("weights", game, "-K", size[1])["states"], "H",
                        compute_weights())
        print_row("Weights, 40 bits, table included; NumPy", size,
                  time_trilemma("table_included", game.path, size[1], 40),
                  time_numpy(compute_weights, 200), 2)


def print_fresh_process_rows(directory: str) -> None:
    for bits, target in [(40, 100), (256, 10)]:
        for size in FRESH_SIZES:
            game = Game(directory, size[0])
            runs = (run_command("weights", game, "-K", size[1], "--bits", bits)
                    for _ in range(REPEATS))
            print_row(f"`trilemma weights`, {bits} bits, fresh process; Arb", size,
                      min(run["cpu_seconds"] for run in runs),
                      time_integrator(game, size[1], bits), target)


def measure_peak_megabytes(*arguments: object) -> float:
    timed = [str(part) for part in ("/usr/bin/time", "-f", "%M", BUILD / "trilemma", *arguments)]
    run = subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(run.stderr.split()[-1]) / 1024


def print_million_state_rows(directory: str) -> float:
    """Returns the peak memory of the command, in MB."""
    size = states, pool = 10**6, 8
    game = Game(directory, states)

    def make_curators() -> list[Curator]:
        return [Curator(game.owner, pool), Curator(game.public, pool)]

    def run_round(stages: list[Curator]) -> np.ndarray:
        masses = game.masses
        for curator in stages:
            masses = masses * curator(masses)
        return masses

    print_row("One round, 40 bits, tables included; NumPy", size,
              time_trilemma("rounds/1", game.path, pool, 40),
              time_numpy(lambda: run_round(make_curators()), 1), 4)
    stages = make_curators()
    print_row("One round, 40 bits, tables reused; NumPy", size,
              time_trilemma("round_reused", game.path, pool, 40),
              time_numpy(lambda: run_round(stages), 1), 4)
    return measure_peak_megabytes("run", game.path, "-K", pool, "-M", pool, "--rounds", 1, "--json")


def print_long_run_lines(directory: str) -> None:
    # The rewards nearly cancel, so no mass vanishes and every round has the full cost.
    path = f"{directory}/cancelling.csv"
    owner = np.arange(5) / 100
    write_game(path, owner, -owner + np.array([0, 1, 0, -1, 0]) / 10**5, np.ones(5, int))
    for pool in (2, 64, 10**9):
        runs = (run_benchmark(f"rounds/{t}", path, pool, 64, repeats=2) for t in (1000, 10000))
        short, long = (format_duration(run["seconds"]) for run in runs)
        print(f"- 5 states, 64 bits, K = M = {pool:,}: 1,000 rounds in {short}, 10,000 in {long}")
    limits = run_benchmark("random_limits", path, 2, 40, repeats=1)
    print(f"- Limits of {limits['iterations']:,} random games: {limits['decided']:,.0f} decided, "
          f"in {format_duration(limits['seconds'])} each; "
          f"{limits['certified']:,.0f} got a certificate")


def main() -> None:
    print("| Path; peer | States | K | trilemma | Peer | Ratio | Target |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as directory:
        print_weight_rows(directory)
        print_fresh_process_rows(directory)
        megabytes = print_million_state_rows(directory)
        print(f"\n- `trilemma run` on 1,000,000 states, with reading and JSON: {megabytes:.0f} MB")
        print_long_run_lines(directory)


if __name__ == "__main__":
    main()
