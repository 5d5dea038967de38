"""Times entire processes that read a million rows or run the loop on a continuous space."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(ROOT / "build" / "trilemma")
ROWS = 10**6
LINE = "x in [0, 1]"
# Space, the Owner's reward, the Public's, both pool sizes, and the ball's radius.
SPACES = [
    (LINE, "-4*(x-0.5)^2", "-4*(x-0.5)^2", "8", "0.1"),
    (LINE, "-50*(x-0.3)^2", "-50*(x-0.3)^2", "1e6", "0.3"),
    (LINE, "-4*(x-0.3)^2", "-4*(x-0.7)^2", "8", "0.1"),
    (LINE, "-20*(x-0.3)^2", "-20*(x-0.7)^2", "2", "0.2"),
    (LINE, "10*x", "-10*x", "4", "0.5"),
    (f"{LINE}, y in [0, 1]", "-4*(x-0.3)^2-4*(y-0.5)^2", "-4*(x-0.6)^2-4*(y-0.4)^2", "8", "0.2"),
]


def measure_command(*command: str, run_count: int = 3) -> tuple[str, str]:
    """The output, and the CPU time and peak memory of the fastest of `run_count` runs."""
    runs = []
    for _ in range(run_count):
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if os.waitstatus_to_exitcode(status) not in (0, 3):
                raise RuntimeError(f"{command} failed")
            output.seek(0)
            runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read()))
    seconds, megabytes, text = min(runs)
    return text, f"{seconds:.2f} s | {megabytes:.0f} MB"


def write_tables(csv: str, lines: str) -> None:
    rng = random.Random(1)
    with open(csv, "w") as table, open(lines, "w") as records:
        table.write("state,r_O,r_P,p0\n")
        for index in range(ROWS):
            row = {"state": f"answer {index}", "r_O": rng.gauss(0, 1), "r_P": rng.gauss(0, 1),
                   "p0": rng.random()}
            table.write(",".join(map(str, row.values())) + "\n")
            records.write(json.dumps(row) + "\n")


def time_tables(directory: str) -> None:
    csv, lines = f"{directory}/game.csv", f"{directory}/game.jsonl"
    write_tables(csv, lines)
    load_only_options = ["-K", "2", "-M", "2", "--rounds", "0", "--no-limit",
                         "--top", "1", "--bits", "20"]
    print("| A million rows | Time | Memory |\n|---|---|---|")
    for label, path, owner in [("CSV", csv, "r_O"), ("CSV, `r_O / 0.7`", csv, "r_O / 0.7"),
                               ("CSV, `log(p0)`", csv, "log(p0)"), ("JSON Lines", lines, "r_O")]:
        cost = measure_command(PROGRAM, "run", path, "--owner", owner, *load_only_options)[1]
        print(f"| {label} | {cost} |")
    for label, call in [("CSV", f"read_csv({csv!r}, float_precision='round_trip')"),
                        ("JSON Lines", f"read_json({lines!r}, lines=True, precise_float=True)")]:
        cost = measure_command(sys.executable, "-c", f"import pandas; pandas.{call}")[1]
        print(f"| pandas, {label}, to the nearest doubles | {cost} |")


def time_spaces() -> None:
    print("\n| r_O | r_P | K = M | Radius | Width | Time | Memory |\n|---|---|---|---|---|---|---|")
    for space, owner, public, pool, radius in SPACES:
        text, cost = measure_command(
            PROGRAM, "run", "--space", space, "--owner", owner, "--public", public,
            "-K", pool, "-M", pool, "--rounds", "10", "--radius", radius, "--json")
        mass = json.loads(text)["mass_outside"]
        width = float(mass["hi"]) / float(mass["lo"]) - 1
        print(f"| `{owner}` | `{public}` | {pool} | {radius} | {width:.1%} | {cost} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        time_tables(directory)
    time_spaces()


if __name__ == "__main__":
    main()
