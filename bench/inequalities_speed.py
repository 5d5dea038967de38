"""Counts and times the proofs of trilemma, z3, cvc5 and Coq's `interval` on bench/inequalities.

trilemma runs once, with one command line for all problems. A peer has several configurations
(encodings or tactic options). Each gets the whole time limit, and the fastest proof counts.
The exit code is 1 if a tool proves a claim with `expect refuted`, or trilemma refutes another.
"""

import argparse
import fnmatch
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers.coq_interval import CoqSession, list_tactics
from peers.scalar_claims import Problem, UnsupportedError, make_false_twin, read_problems
from peers.smt_encoding import encode_problem

ROOT = Path(__file__).resolve().parent.parent
HALVES = [ROOT / "bench" / "inequalities" / f"{name}.claims" for name in ("tuning", "held_out")]
TOOLS = ["trilemma", "z3", "cvc5", "interval"]
KINDS = ["polynomial", "transcendental", "bounded"]
# A run that takes less is repeated, and the median counts.
MAX_REPEATED_SECONDS = 0.3

# Takes a timeout in seconds. Returns the seconds of a proof, or None.
Configuration = Callable[[float], float | None]


@dataclass(frozen=True)
class Result:
    problem: Problem
    half: str
    # The tools that proved the problem, with their times.
    seconds: dict[str, float]


def time_command(command: list[str], timeout_seconds: float) -> tuple[str, float]:
    """Returns the output and the wall time. A timeout of `subprocess` would poll, and add delay."""
    processes: list[subprocess.Popen[str]] = []

    def kill_process() -> None:
        for process in processes:
            process.kill()

    watchdog = threading.Timer(timeout_seconds, kill_process)
    watchdog.start()
    try:
        start = time.perf_counter()
        processes.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        output = processes[0].communicate()[0]
        return output, time.perf_counter() - start
    finally:
        watchdog.cancel()


def time_solver(command: list[str], script: str, timeout_seconds: float) -> float | None:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "problem.smt2"
        path.write_text(script)
        output, seconds = time_command([*command, str(path)], timeout_seconds)
    if "(error" in output:
        raise RuntimeError(f"{command[0]} reports {output.strip()} for:\n{script}")
    return seconds if output.strip() == "unsat" else None


def make_cvc5_command() -> list[str]:
    """Cylindrical algebraic coverings need a build with libpoly."""
    configuration = time_command(["cvc5", "--show-config"], 60)[0]
    has_coverings = ["poly", ":", "yes"] in [line.split() for line in configuration.splitlines()]
    return ["cvc5", "--nl-ext=full", "--nl-ext-tplanes", *(["--nl-cov"] if has_coverings else [])]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.coq_session = CoqSession() if "interval" in options.tools else None
        self.coq_lock = threading.Lock()
        self.solver_commands = {"z3": ["z3"]}
        if "cvc5" in options.tools:
            self.solver_commands["cvc5"] = make_cvc5_command()
        self.wrong_verdicts: list[str] = []

    def time_trilemma(self, problem: Problem, timeout_seconds: float) -> float | None:
        """The output directory is new, so the run finds, verifies and saves the certificate."""
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "problem.claims"
            path.write_text(problem.source)
            command = [str(self.options.program), "check", str(path), "--prove", "--json"]
            command += ["--jobs", "1", "--time", str(timeout_seconds), "--out", f"{directory}/out"]
            output, seconds = time_command(command, timeout_seconds + 30)
        if not output:
            raise RuntimeError(f"trilemma printed no result for {problem.name}")
        verdict = json.loads(output)["claims"][0]["verdict"]
        if verdict in ("refuted", "undefined") and not problem.is_false:
            self.wrong_verdicts.append(f"trilemma reports {problem.name} as {verdict}")
        return seconds if verdict == "proved" else None

    def time_interval(self, problem: Problem, tactic: str, timeout_seconds: float) -> float | None:
        assert self.coq_session
        with self.coq_lock:
            return self.coq_session.time_proof(problem, tactic, timeout_seconds)

    def list_configurations(self, tool: str, problem: Problem) -> list[Configuration]:
        if tool == "trilemma":
            return [partial(self.time_trilemma, problem)]
        if tool == "interval":
            return [partial(self.time_interval, problem, name) for name in list_tactics(problem)]
        try:
            scripts = dict.fromkeys(
                encode_problem(problem, has_exp=tool == "cvc5", clears_denominators=clears)
                for clears in (tool == "z3", tool != "z3")
            )
        except UnsupportedError:
            return []
        return [partial(time_solver, self.solver_commands[tool], script) for script in scripts]

    def time_tool(self, tool: str, problem: Problem) -> float | None:
        limit: float = self.options.time
        times: list[float] = []
        for configuration in self.list_configurations(tool, problem):
            # After a proof, another configuration matters only if it is faster.
            timeout_seconds = min([limit, *(2 * seconds + 0.05 for seconds in times)])
            seconds = configuration(timeout_seconds)
            if seconds is None or seconds > limit:
                continue
            if seconds < MAX_REPEATED_SECONDS:
                repeats = [configuration(limit) for _ in range(self.options.repeats - 1)]
                seconds = statistics.median([seconds, *(repeat or limit for repeat in repeats)])
            times.append(seconds)
        return min(times, default=None)

    def run_problem(self, half: str, problem: Problem) -> Result:
        times = {tool: self.time_tool(tool, problem) for tool in self.options.tools}
        seconds = {tool: value for tool, value in times.items() if value is not None}
        if problem.is_false:
            self.wrong_verdicts += [f"{tool} proves the false {problem.name}" for tool in seconds]
        return Result(problem, half, seconds)


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:62}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def print_counts(results: list[Result], tools: list[str]) -> None:
    halves = list(dict.fromkeys(result.half for result in results))
    groups = {half: [result for result in results if result.half == half] for half in halves}
    if len(halves) > 1:
        groups["all"] = results
    print_row("\nProofs".ljust(63), ["problems", *tools])
    for half, members in groups.items():
        for kind in KINDS:
            subset = [result for result in members if result.problem.name.startswith(kind)]
            counts = [sum(tool in result.seconds for result in subset) for tool in tools]
            print_row(f"{half}, {kind}", [str(count) for count in (len(subset), *counts)])
        counts = [sum(tool not in result.seconds for result in members) for tool in tools]
        print_row(f"{half}, left open", [str(count) for count in (len(members), *counts)])


def print_medians(results: list[Result], peers: list[str]) -> None:
    header = ["problems", "trilemma", "peer", "ratio"]
    print_row("\nMedian ms on the problems that both prove".ljust(63), header)
    for peer in [*peers, "the fastest peer on each problem"]:
        candidates = [peer] if peer in peers else peers
        pairs = [
            (result.seconds["trilemma"], min(peer_times))
            for result in results
            if (peer_times := [result.seconds[key] for key in candidates if key in result.seconds])
            and "trilemma" in result.seconds
        ]
        if pairs:
            own, other = (1000 * statistics.median(side) for side in zip(*pairs, strict=True))
            print_row(peer, [str(len(pairs)), f"{own:.1f}", f"{other:.1f}", f"{own / other:.2f}"])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=HALVES, help="default: both halves")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "trilemma")
    parser.add_argument("--time", type=float, default=10, help="seconds for each problem")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--claim", default="*", help="a glob for the names of the problems")
    parser.add_argument("--jobs", type=int, choices=(1, 2), default=1)
    parser.add_argument("--repeats", type=int, default=5, help="runs of each short proof")
    parser.add_argument("--false-twins", action="store_true", help="negate each conclusion")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    tasks = [
        (path.stem, make_false_twin(problem) if options.false_twins else problem)
        for path in options.files
        for problem in read_problems(path)
        if fnmatch.fnmatchcase(problem.name, options.claim)
    ]
    benchmark = Benchmark(options)
    results = []
    print_row(f"Milliseconds to a proof, within {options.time:g} s", options.tools)
    with ThreadPoolExecutor(options.jobs) as executor:
        for result in executor.map(lambda task: benchmark.run_problem(*task), tasks):
            cells = {tool: f"{1000 * seconds:.1f}" for tool, seconds in result.seconds.items()}
            print_row(result.problem.name, [cells.get(tool, "-") for tool in options.tools])
            results.append(result)
    print_counts(results, options.tools)
    print_medians(results, [tool for tool in options.tools if tool != "trilemma"])
    if benchmark.coq_session:
        benchmark.coq_session.stop_process()
        print(
            f"\nThe times of interval exclude Coq's start-up of"
            f" {benchmark.coq_session.startup_seconds:.1f} s. The others are of whole processes."
        )
    for message in benchmark.wrong_verdicts:
        print(f"WRONG: {message}")
    return 1 if benchmark.wrong_verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
