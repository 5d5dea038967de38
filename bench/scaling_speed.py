"""Times each command on claims, and each form of the language, at one size and at ten times it."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tables_speed import PROGRAM

Command = list[str]

# The name of a form, its usual size, and a true claim in which {size} is replaced.
FORMS = [
    ("Population", 5, "states 4\nindex I in {size}..{size}\ndist share on I\n"
     "reward u per I in [0, 1]\ndist p\npool K in 2..8\n"
     "show TV(sum(i in I: share(i) * curate(p, u(i), K)), p) < 1/2"),
    ("Kernel, by states", 4, "states {size}\ndist T per X\ndist p\n"
     "show entropy(sum(x in X: p(x) * T(x))) < 5"),
    ("Sum, by terms", 20, "real x in (0, 1)\nshow sum(i in 1..{size}: x^i / i) < 9"),
    ("Sequence, by rounds", 30, "real start, c in (0, 1)\n"
     "sequence a from start: c * a * (1 - a) + 1/10\nshow a[{size}] < 1"),
    ("Sample, by draws", 4, "states 2\ndist p\nreward r in [0, 1]\n"
     "loop q from p: sample(q, {size})\nshow mean(E(q[1], r)^2) < 2"),
    ("Quantifier, by states", 4, "states {size}\ndist p\nreward r in [0, 1]\n"
     "show forall dist d: E(d, r) - E(p, r) < 2 * TV(d, p) + 1/10"),
    ("Limit, by states", 3, "states {size}\ndist p\nreward r in [0, 1]\n"
     "loop q from p: curate(q, r, 2)\nshow lim(t -> inf: E(q[t], r)) < 2"),
    ("Loop, by rounds", 20, "states 3\ndist p\nreward r in [0, 1]\npool K in 2..8\n"
     "loop q from p: 0.9 * curate(q, r, K) + 0.1 * p\nshow E(q[{size}], r) < 2"),
]


def measure_cpu_seconds(arguments: Command) -> float:
    process = subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # The status is 1 if a claim is refuted against its expectation.
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise RuntimeError(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime


def write_claims(count: int) -> str:
    """Alternately false and provable claims."""
    bodies = ["entropy(curate(p, r, K)) <= entropy(p)", "TV(curate(p, r, K), p) <= 1"]
    Path(f"{count}.claims").write_text("".join(
        f"claim c{i}\n dist p\n reward r\n pool K\n show {bodies[i % 2]} + {i + 1}/1e5\n"
        for i in range(count)))
    return f"{count}.claims"


def make_check_command(count: int, *options: str) -> Command:
    return ["check", write_claims(count), "--jobs", "1", "--out", f"out{count}", *options]


def make_merge_command(count: int) -> Command:
    for index in range(count):
        measure_cpu_seconds(["check", write_claims(2), "--no-prove", "--trials", "100000",
                             "--shard", f"{index}/{count}", "--out", f"shards{count}"])
    return ["merge", f"shards{count}", "--out", f"merged{count}"]


def make_witness_command(states: int, command: str, *options: str) -> Command:
    certificate = f"witness{states}/wide.json"
    if not Path(certificate).exists():
        Path("wide.claims").write_text(f"claim wide\n states {states}\n dist p\n reward r\n"
                                       " show entropy(curate(p, r, 2)) <= entropy(p)\n")
        measure_cpu_seconds(["check", "wide.claims", "--out", f"witness{states}"])
    return [command, certificate, *options]


def make_tighten_command(states: int) -> Command:
    Path("sharp.claims").write_text(
        f"claim sharp\n states 2..{states}\n dist p\n reward r in [0, 1]\n real c in (0, 9)\n"
        " fix c = 1\n show TV(curate(p, r, 2), p) <= c * (max(r) - min(r))\n")
    return ["tighten", "sharp.claims", "--constant", "c", "--jobs", "1"]


def make_weights_command(states: int) -> Command:
    rng = random.Random(states)
    rows = (f"{rng.gauss(0, 1)},{rng.gauss(0, 1)}\n" for _ in range(states))
    Path("game.csv").write_text("r_O,r_P\n" + "".join(rows))
    return ["weights", "game.csv", "-K", "8"]


def make_form_command(body: str, size: int) -> Command:
    Path("form.claims").write_text(f"claim form\n{body.format(size=size)}\n")
    return ["check", "form.claims", "--no-prove", "--trials", "20000", "--jobs", "1", "--out", ""]


def print_row(label: str, size: int, make_command: Callable[[int], Command]) -> None:
    if len(sys.argv) > 1 and not any(word in label for word in sys.argv[1:]):
        return
    usual, large = (measure_cpu_seconds(make_command(value)) for value in (size, 10 * size))
    print(f"| {label} | {size:,} | {usual:.2f} | {large:.2f} | {large / usual:.1f} |", flush=True)


def main() -> None:
    print("| Work | Size | Seconds | At ten times the size | Ratio |\n|---|---|---|---|---|")
    print_row("`check`, by claims", 20, make_check_command)
    print_row("`check` again, with `--report` and `--referee`", 20, lambda count:
              make_check_command(count, "--report", f"{count}.html", "--referee", f"{count}.tex"))
    print_row("`verify`, by claims", 20, lambda count: ["verify", f"out{count}"])
    print_row("`list`, by claims", 200, lambda count: ["list", write_claims(count)])
    print_row("`merge`, by shards", 4, make_merge_command)
    print_row("`explain`, by states", 30, lambda size: make_witness_command(size, "explain"))
    print_row("`eval`, by states", 30,
              lambda size: make_witness_command(size, "eval", "H(p, r, 8)"))
    print_row("`export`, by states", 3, lambda size: make_witness_command(size, "export", "--coq"))
    print_row("`tighten`, by states", 3, make_tighten_command)
    print_row("`weights`, by rows", 10_000, make_weights_command)
    for label, size, body in FORMS:
        print_row(label, size, partial(make_form_command, body))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        main()
