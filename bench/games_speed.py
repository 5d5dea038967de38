"""Times the commands on games as the rows, the range of the rewards and the groups grow."""

import random
import tempfile
from pathlib import Path

from tables_speed import PROGRAM, measure_command

POOLS = ["-K", "8", "-M", "8", "--jobs", "1"]


def write_game(path: Path, row_count: int, reward_range: float, group_size: int = 0) -> str:
    """Independent uniform rewards and masses, with 17 digits."""
    rng = random.Random(row_count)
    with path.open("w") as table:
        table.write("prompt,state,r_O,r_P,p0\n")
        for index in range(row_count):
            owner, public = rng.uniform(0, reward_range), rng.uniform(0, reward_range)
            group = index // group_size if group_size else 0
            table.write(f"q{group},answer {index},{owner},{public},{rng.random()}\n")
    return str(path)


def measure_cell(*arguments: str, expected_text: str = "") -> str:
    text, cost = measure_command(PROGRAM, *arguments, run_count=1)
    if expected_text not in text:
        raise RuntimeError(f"the output of {arguments} lacks {expected_text!r}")
    return cost.replace(" |", ",")


def time_row_counts(directory: Path) -> None:
    print("| Rows | `run` | `run --report` | `run --out` | `verify` | `audit` | `simulate` |")
    print("|---|---|---|---|---|---|---|")
    report, certificates = directory / "report.html", str(directory / "out")
    for row_count in (1000, 10_000, 100_000):
        game = write_game(directory / "game.csv", row_count, 5)
        cells = [
            measure_cell("run", game, *POOLS, expected_text="all mass ends"),
            measure_cell("run", game, *POOLS, "--report", str(report)),
            measure_cell("run", game, *POOLS, "--out", certificates, expected_text=".json"),
            measure_cell("verify", certificates, expected_text="accepted"),
            measure_cell("audit", game, *POOLS),
            measure_cell("simulate", game, *POOLS),
        ]
        if "key open'>?" in report.read_text():
            raise RuntimeError(f"the map of {row_count} rows has an undecided cell")
        print(f"| {row_count:,} | {' | '.join(cells)} |", flush=True)


def time_ranges(directory: Path) -> None:
    print("\n| Range | `run`, 100 rows | `run --rounds 1 --no-limit`, 10^6 rows |\n|---|---|---|")
    for reward_range in (5, 50, 500, 5000, 50_000):
        game = write_game(directory / "game.csv", 100, reward_range)
        small = measure_cell("run", game, *POOLS, expected_text="all mass ends")
        game = write_game(directory / "game.csv", 10**6, reward_range)
        large = measure_cell("run", game, *POOLS, "--rounds", "1", "--no-limit")
        print(f"| {reward_range:,} | {small} | {large} |", flush=True)


def time_groups(directory: Path) -> None:
    print("\n| Prompts of 16 responses | `run --group-by` |\n|---|---|")
    for group_count in (1000, 10_000):
        game = write_game(directory / "game.csv", 16 * group_count, 5, 16)
        cell = measure_cell("run", game, *POOLS, "--group-by", "prompt",
                            expected_text=f"{group_count} decided")
        print(f"| {group_count:,} | {cell} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        time_row_counts(Path(directory))
        time_ranges(Path(directory))
        time_groups(Path(directory))


if __name__ == "__main__":
    main()
