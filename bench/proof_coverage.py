"""Counts the true claims of the libraries that are proved for n <= 3 and pools <= 3.

Usage: python3 bench/proof_coverage.py build/trilemma [OPTION...]

A claim is excluded if it is expected to fail, or involves limits, decay, rates or large pools,
which no statement about one round at small pools can decide.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

LIBRARIES = Path(__file__).resolve().parent.parent / "properties" / "libraries"
LONG_RUN = re.compile(r"\b(limit|decays|rate|large)\(")


def read_statements() -> dict[str, str]:
    """The text of each model and claim, without titles, notes and comments."""
    blocks: dict[str, str] = {}
    for library in LIBRARIES.glob("*.claims"):
        text = re.sub(r'"[^"]*"|#.*', "", library.read_text())
        for block in re.split(r"^(?=model |claim )", text, flags=re.MULTILINE)[1:]:
            blocks[" ".join(block.split()[:2])] = block
    return blocks


def expand_models(name: str, blocks: dict[str, str]) -> str:
    uses = re.findall(r"^\s*use\s+(.*)", blocks[name], flags=re.MULTILINE)
    models = [model.strip() for line in uses for model in line.split(",")]
    return blocks[name] + "".join(expand_models(f"model {model}", blocks) for model in models)


def is_covered(show: dict[str, Any]) -> bool:
    part = show.get("proved_part") or ""
    is_narrower = part.startswith("2 states") or "<= 2" in part or "but for" in part
    return show["verdict"] == "proved" or (bool(part) and not is_narrower)


def main() -> None:
    blocks = read_statements()
    command = [sys.argv[1], "check", "--prove", "--json", "--out", "", "--trials", "2000"]
    command += sorted(library.stem for library in LIBRARIES.glob("*.claims")) + sys.argv[2:]
    for name in blocks:
        text = expand_models(name, blocks)
        expects_failure = re.search(r"expect\s+(refuted|undefined|vacuous)", text)
        if name.startswith("claim") and not expects_failure and not LONG_RUN.search(text):
            command += [] if "--claim" in sys.argv else ["--claim", name.split()[1]]
    claims = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    proved = 0
    for claim in claims["claims"]:
        uncovered_shows = [show for show in claim["shows"] if not is_covered(show)]
        proved += not uncovered_shows
        parts = "; ".join(show.get("proved_part") or "nothing" for show in uncovered_shows)
        print(f"{claim['name']:34} {claim['seconds']:6.2f} s  {parts and 'only: ' + parts}")
    total = len(claims["claims"])
    print(f"{proved} of {total} claims ({100 * proved / total:.0f}%) are proved at these sizes")


if __name__ == "__main__":
    main()
