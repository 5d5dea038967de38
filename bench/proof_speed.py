"""Times `trilemma check --prove` against z3 (algebraic claims) and Coq's `interval` (box claims).

Usage: bench/run proof, or python3 bench/proof_speed.py [SECONDS]

Each figure is the CPU time of one process on one thread, with a limit (default 10 s). Ours includes
a short search, finding the proof and checking it. Coq's excludes the time to load Interval.
"""

import itertools
import math
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PROGRAM = str(Path(__file__).resolve().parent.parent / "build" / "trilemma")
TIMEOUT_SECONDS = int(sys.argv[1]) if len(sys.argv) > 1 else 10
SIZES = [(2, 2), (2, 4), (3, 2), (3, 3), (4, 3)]

# A bound, then the ranges of its variables.
BOXES = {
    "binary entropy": ("-x * log(x) - (1 - x) * log(1 - x) <= 0.693148", "x in [1/100, 99/100]"),
    "softplus": ("log(1 + exp(x)) - x / 2 - x^2 / 8 <= 0.6932", "x in [-4, 4]"),
    "Pinsker, with slack": (
        "2 * (x - y)^2 - x * log(x / y) - (1 - x) * log((1 - x) / (1 - y)) <= 1/100",
        "x in [1/10, 9/10]; y in [1/10, 9/10]",
    ),
    "entropy of three": (
        "-x * log(x) - y * log(y) - (1 - x - y) * log(1 - x - y) <= 1.099",
        "x in [1/10, 2/5]; y in [1/10, 2/5]",
    ),
    "drift of one pair": (
        "x * (x + 2 * (1 - x) / (1 + exp(y))) * log(x + 2 * (1 - x) / (1 + exp(y)))"
        " + (1 - x) * (1 - x + 2 * x / (1 + exp(-y))) * log(1 - x + 2 * x / (1 + exp(-y))) <= 0.15",
        "x in [1/100, 99/100]; y in [-6, 6]",
    ),
    "log-sum-exp": (
        "(x + y + z) / 3 - log(exp(x) + exp(y) + exp(z)) <= -1.05",
        "x in [-1, 1]; y in [-1, 1]; z in [-1, 1]",
    ),
}


def time_command(command: list[str], suffix: str, text: str, success: str) -> float | None:
    """The CPU time, if the command succeeds within TIMEOUT_SECONDS."""

    def set_cpu_limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (TIMEOUT_SECONDS, TIMEOUT_SECONDS))

    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / f"goal{suffix}"
        file.write_text(text)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run(
            command + [str(file)], capture_output=True, text=True, preexec_fn=set_cpu_limit,
            check=False
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds if run.returncode == 0 and success in run.stdout else None


def time_trilemma(body: str) -> float | None:
    command = [PROGRAM, "check", "--jobs", "1", "--trials", "64", "--out", ""]
    return time_command(command, ".claims", f"claim c\n{body}\nexpect proved\n", "1 proved")


def format_call(operator: str, *arguments: object) -> str:
    return f"({operator} {' '.join(map(str, arguments))})"


def format_weight(x: int, states: int, pool: int) -> str:
    terms = []
    for competitors in itertools.combinations_with_replacement(range(states), pool - 1):
        multiplicity = math.factorial(pool) // math.prod(
            math.factorial(competitors.count(y)) for y in range(states)
        )
        term_numerator = format_call("*", multiplicity, f"w{x}", *(f"p{y}" for y in competitors))
        term_denominator = format_call("+", f"w{x}", *(f"w{y}" for y in competitors))
        terms.append(format_call("/", term_numerator, term_denominator))
    return format_call("+", *terms)


def generate_algebraic_claims(states: int, pool: int) -> Iterator[tuple[str, str, str]]:
    """Yields (name, claim, z3 goal). z3 is given w = exp(r), with the states already sorted."""
    xs = range(states)
    weights = [format_weight(x, states, pool) for x in xs]
    mean = format_call("+", *(f"(* p{x} w{x})" for x in xs))
    variance = format_call("+", *(f"(* p{x} (- w{x} {mean}) (- w{x} {mean}))" for x in xs))
    gained = format_call("+", *(f"(* p{x} w{x} {weights[x]})" for x in xs))
    yield "optimum", "forall x in argmax(r): H(p, r, K)(x) >= 1", f"(>= {weights[-1]} 1)"
    yield (
        "monotone",
        "forall x, y in X: r(x) <= r(y) implies H(p, r, K)(x) <= H(p, r, K)(y)",
        format_call("<=", *weights),
    )
    jensen = [f"(>= {weights[x]} (/ (* {pool} w{x}) (+ w{x} (* {pool - 1} {mean}))))" for x in xs]
    yield "Jensen", "H(p, r, K) >= K * w / (w + (K - 1) * E(p, w))", format_call("and", *jensen)
    yield (
        "reward gain",
        "E(curate(p, r, K), w) >= E(p, w) + (K - 1) / K * Var(p, w) / max(w)",
        f"(>= {gained} (+ {mean} (/ (* {pool - 1} {variance}) (* {pool} w{states - 1}))))",
    )


def time_z3(states: int, goal: str) -> float | None:
    xs = range(states)
    lines = [f"(declare-const {name}{x} Real)" for name in "pw" for x in xs]
    facts = [f"(>= p{x} 0)" for x in xs] + ["(> w0 0)", format_call("<=", *(f"w{x}" for x in xs))]
    facts += [format_call("=", 1, format_call("+", *(f"p{x}" for x in xs))),
              format_call("not", goal)]
    lines += [format_call("assert", fact) for fact in facts] + ["(check-sat)"]
    return time_command(["z3"], ".smt2", "(set-logic QF_NRA)\n" + "\n".join(lines), "unsat")


def time_coq(bound: str, ranges: str) -> float | None:
    """The best of bisection alone and, with one variable, derivatives and Taylor models."""
    header = "From Coq Require Import Reals.\nFrom Interval Require Import Tactic.\n"
    loading = min(time_command(["coqc"], ".v", header, "") or 0 for _ in range(2))
    variables = re.findall(r"(\w) in \[(.*?), (.*?)\]", ranges)
    names = [name for name, _, _ in variables]
    facts = "".join(f"{lower} <= {name} <= {upper} -> " for name, lower, upper in variables)
    bisect = ", ".join(f"i_bisect {name}" for name in names)
    goal = f"Goal forall {' '.join(names)}, {facts}{bound.replace('log', 'ln')}.\n"
    times = []
    for extra in ["", ", i_autodiff x"] + [", i_taylor x"] * (len(names) == 1):
        script = f"Proof. intros. interval with ({bisect}{extra}, i_depth 50). Qed.\n"
        times.append(
            time_command(["coqc"], ".v", f"{header}Open Scope R_scope.\n{goal}{script}", ""))
    return min((max(time - loading, 0.0) for time in times if time is not None), default=None)


def print_row(name: str, own_seconds: float | None, peer: float | None) -> None:
    cells = ["no proof" if time is None else f"{time:.3f} s" for time in (own_seconds, peer)]
    print(f"| {name} | {cells[0]} | {cells[1]} |", flush=True)


def main() -> None:
    print("| Claim | trilemma | z3 |\n|---|---|---|")
    for states, pool in SIZES:
        model = f"states {states}\ndist p\nreward r\nlet K = {pool}\nlet w = exp(r)\n"
        for name, show, goal in generate_algebraic_claims(states, pool):
            title = f"{name}, n = {states}, K = {pool}"
            print_row(title, time_trilemma(f"{model}show {show}"), time_z3(states, goal))
    print("\n| Claim | trilemma | interval |\n|---|---|---|")
    for name, (bound, ranges) in BOXES.items():
        declarations = "".join(f"real {entry.strip()}\n" for entry in ranges.split(";"))
        print_row(name, time_trilemma(f"{declarations}show {bound}"), time_coq(bound, ranges))


if __name__ == "__main__":
    main()
