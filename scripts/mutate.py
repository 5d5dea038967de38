"""Injects each fault of tests/soundness/mutations.txt into the checker and expects a test failure.

All faults go into one copy of the tree, in build-mutants/, each behind a switch, so there is one
build. Exits with 1 if a fault is not detected.

Usage: python3 scripts/mutate.py [PATH]...
With paths, it injects only the faults in those files and directories, and builds only their tests.
With --match-only, it only checks that each fault matches one location.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MUTANT_DIRECTORY = ROOT / "build-mutants"
# Test binaries and their --gtest_filter values, fastest first.
SUITES = {
    "language_tests": "Ambiguity*",
    "check_tests": "*",
    "exact_tests": "*",
    "properties_tests": "Proof*:*ProofPair*",
    "soundness_tests": "*Proof:*OperationTable*",
}
SWITCH = """#ifndef TRILEMMA_MUTANT_SWITCH
#define TRILEMMA_MUTANT_SWITCH
#include <cstdlib>
inline int mutant() {
  static const int number = std::atoi(std::getenv("TRILEMMA_MUTANT"));
  return number;
}
#endif
"""


@dataclass(frozen=True)
class Mutation:
    """One line of the list. Its line number selects it at run time."""

    number: int
    file: str
    text: str
    # The test binaries that must detect it, and their --gtest_filter values.
    suites: dict[str, str]


def make_pattern(text: str) -> str:
    """A regular expression that matches `text` with any whitespace."""
    return r"\s*".join(re.escape(letter) for letter in "".join(text.split()))


def inject_faults(source: str, mutations: list[Mutation]) -> str:
    edits = []
    for mutation in mutations:
        prefix, original, mutated, suffix = re.split(r"\{\{| => |\}\}", mutation.text)
        pattern = rf"{make_pattern(prefix)}\s*({make_pattern(original)})\s*{make_pattern(suffix)}"
        matches = list(re.finditer(pattern, source))
        if len(matches) != 1:
            sys.exit(f"{len(matches)} locations match: {mutation.text}")
        switch = f"(mutant() == {mutation.number} ? ({mutated}) : ({original}))"
        edits.append((matches[0].span(1), switch))
    for (start, end), text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return SWITCH + source


def read_mutations() -> list[Mutation]:
    mutations = []
    file, suites = "", SUITES
    lines = (ROOT / "tests/soundness/mutations.txt").read_text().splitlines()
    for number, line in enumerate(lines, 1):
        if line.startswith(" "):
            mutations.append(Mutation(number, file, line.strip(), suites))
        elif line and not line.startswith("#"):
            file, *words = line.split()
            suites = {words[0]: words[1]} if words else SUITES
    return mutations


def build_mutants(mutations: list[Mutation], targets: list[str]) -> None:
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT)
    for name in names.decode().splitlines():
        content = (ROOT / name).read_bytes()
        if faults := [mutation for mutation in mutations if mutation.file == name]:
            content = inject_faults(content.decode(), faults).encode()
        target = MUTANT_DIRECTORY / name
        if not target.exists() or target.read_bytes() != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    options = ["-G", "Ninja", "-DTRILEMMA_TESTS=ON", "-DTRILEMMA_WERROR=ON",
               "-DTRILEMMA_UNITY_BUILD=ON"]
    subprocess.run(["cmake", "-B", "build", *options], cwd=MUTANT_DIRECTORY, check=True)
    subprocess.run(["cmake", "--build", "build", "--target", *targets],
                   cwd=MUTANT_DIRECTORY, check=True)


def find_failing_test(mutant: int, suites: dict[str, str]) -> str | None:
    for suite, tests in suites.items():
        result = subprocess.run(
            [MUTANT_DIRECTORY / "build/tests" / suite, "--gtest_fail_fast",
             f"--gtest_filter={tests}"],
            env={**os.environ, "TRILEMMA_MUTANT": str(mutant)},
            capture_output=True,
            errors="replace",
            check=False,
        )
        if result.returncode != 0:
            failed = re.findall(r"\[  FAILED  \] ([\w/]+\.[\w/]+)", result.stdout)
            return failed[0] if failed else f"a crash of {suite}"
    return None


def main() -> int:
    if sys.argv[1:] == ["--match-only"]:
        for mutation in read_mutations():
            inject_faults((ROOT / mutation.file).read_text(), [mutation])
        return 0
    paths = sys.argv[1:] or ["."]
    mutations = [mutation for mutation in read_mutations()
                 if any(Path(mutation.file).is_relative_to(path) for path in paths)]
    if not mutations:
        sys.exit(f"no mutation is in {', '.join(paths)}")
    filters = sorted({entry for mutation in mutations for entry in mutation.suites.items()})
    all_suites = {suite: ":".join(tests for name, tests in filters if name == suite)
                  for suite, _ in filters}
    build_mutants(mutations, list(all_suites))
    if failure := find_failing_test(0, all_suites):
        sys.exit(f"without any fault, the tests fail at {failure}")
    caught = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as executor:
        tests = executor.map(lambda item: find_failing_test(item.number, item.suites), mutations)
        for mutation, test in zip(mutations, tests):
            caught.append(test is not None)
            print(f"{mutation.file}: {mutation.text}\n    {test or 'NOT CAUGHT'}", flush=True)
    print(f"{sum(caught)} of {len(caught)} faults were caught")
    return 0 if all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
