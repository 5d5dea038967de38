"""Counts and times the general proofs of the libraries and of two test files, on one thread."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARIES = ["alignment-game", "corrected", "curation", "remedies", "lemmas", "inequalities",
             "literature"]
FILES = [str(ROOT / "tests" / "claims" / name) for name in ("general.claims", "steps.claims")]

if __name__ == "__main__":
    program = ROOT / "build" / "bench" / "general_proof_bench"
    subprocess.run([str(program), *LIBRARIES, *FILES], check=True)
