"""Compares the search on each form of the language with the same claim written out by hand."""

import json
import resource
import subprocess
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).resolve().parent
PROGRAM = BENCH_DIRECTORY.parent / "build" / "trilemma"
CLAIM_FILE = BENCH_DIRECTORY / "search" / "forms.claims"
FORMS = ["population", "kernel", "sum", "sequence", "sample", "quantifier", "limit"]
TRIAL_COUNT = 300_000


def measure_trial_rate(claim_name: str) -> float:
    """Trials for each second of processor time."""
    command = [str(PROGRAM), "check", str(CLAIM_FILE), "--claim", claim_name, "--no-prove",
               "--json", "--out", "", "--jobs", "1", "--trials", str(TRIAL_COUNT)]
    start_seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    output = subprocess.run(command, capture_output=True, check=True).stdout
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start_seconds
    return float(json.loads(output)["claims"][0]["trials"] / seconds)


def main() -> None:
    print("| Form | Trials a second | Written out | Ratio of times |\n|---|---|---|---|")
    for form in FORMS:
        rate, reference_rate = (max(measure_trial_rate(f"{form}_{variant}") for _ in range(3))
                                for variant in ["form", "by_hand"])
        print(f"| {form} | {rate:,.0f} | {reference_rate:,.0f} | {reference_rate / rate:.2f} |")


if __name__ == "__main__":
    main()
