"""Times entire commands, including start-up, at a typical input size and at ten times that."""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "trilemma"
LIBRARIES = ["alignment-game", "corrected", "curation", "remedies"]


def measure_command(label: str, arguments: str, repeats: int = 3) -> None:
    """Prints the fastest of `repeats` runs. An exit code other than 0 or 1 stops the benchmark."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        child = subprocess.Popen([PROGRAM, *arguments.split()], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 1), arguments
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    seconds, megabytes = min(runs)
    print(f"| {label} | {seconds:.3f} | {megabytes:.0f} |", flush=True)


def write_game(states: int) -> str:
    rng = random.Random(states)
    rows = (f"s{x},{rng.gauss(0, 1):.4f},{rng.gauss(0, 1):.4f}\n" for x in range(states))
    Path(f"{states}.csv").write_text("state,r_O,r_P\n" + "".join(rows))
    return f"{states}.csv"


def write_claims(count: int, states: int) -> str:
    model = f"model m\n states {states}\n dist p\n reward r\n pool K\n"
    claims = (f"claim c{i}\n use m\n show entropy(curate(p, r, K)) <= entropy(p) + {i}/1e4\n"
              for i in range(count))
    Path(f"{count}-{states}.claims").write_text(model + "".join(claims))
    return f"{count}-{states}.claims"


def main() -> None:
    print("| Command | Seconds | MB |\n|---|---|---|")
    measure_command("start-up (`--version`)", "--version", 10)
    for count in (100, 1000):
        measure_command(f"parsing (`list`), {count} claims", f"list {write_claims(count, 3)}")
    for states in (3, 30):
        measure_command(f"finding and shrinking, {states} states",
                        f"check {write_claims(1, states)} --out out{states}", 1)
    for library in LIBRARIES:
        measure_command(f"`check {library}`", f"check {library} --out {library}.out", 1)
    certificates = len(list(Path("alignment-game.out").glob("*.json")))
    measure_command(f"`verify`, the paper's {certificates} certificates",
                    "verify alignment-game.out")
    for states in (100, 1000):
        game = write_game(states)
        measure_command(f"`run`, {states} states, 100 rounds", f"run {game} -K 8 -M 8 --rounds 100")
        measure_command(f"`audit`, {states} states", f"audit {game} -K 8 -M 8")
    measure_command("`tighten`, the corrected K0",
                    "tighten corrected --claim c3_sharpness --constant c", 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        main()
