#!/usr/bin/env python3
"""Fails if two files that can be linked together define a type with the same qualified name.

Usage: find_duplicate_types.py TEST_DIRECTORY SOURCE_DIRECTORY...
Relies on clang-format, which starts exactly the namespace-scope declarations in column 0.
"""

import itertools
import re
import sys
from collections import defaultdict
from pathlib import Path

DECLARATION = re.compile(
    r"^namespace ?(?P<namespace>[\w:]*) \{$"
    r"|^(?P<namespace_end>\}  // namespace)"
    r"|^(?:struct|class|union|enum(?: class)?) (?:\[\[\w+\]\] |alignas\(\w+\) )?"
    r"(?P<type>\w+(?:::\w+)*)(?: final)?(?:\s+:[^;{]*)? \{",
    re.MULTILINE,
)


def find_external_types(text):
    """Yields the qualified name of each type that is defined outside anonymous namespaces."""
    namespaces = []
    for match in DECLARATION.finditer(text):
        if match["namespace"] is not None:
            namespaces.append(match["namespace"])
        elif match["namespace_end"]:
            namespaces.pop()
        elif all(namespaces):
            yield "::".join([*namespaces, match["type"]])


def main():
    test_directory, *source_directories = map(Path, sys.argv[1:])
    paths_by_type = defaultdict(set)
    for directory in [test_directory, *source_directories]:
        for path in directory.rglob("*.[ch]pp"):
            for name in find_external_types(path.read_text(encoding="utf-8")):
                paths_by_type[name].add(path)
    if not paths_by_type:
        sys.exit("found no type definition")

    def is_test_source(path):
        return path.suffix == ".cpp" and test_directory in path.parents

    # Each directory of tests is a separate executable.
    errors = [
        f"{name} is defined in both {first} and {second}"
        for name, paths in sorted(paths_by_type.items())
        for first, second in itertools.combinations(sorted(paths), 2)
        if first.parent == second.parent or not (is_test_source(first) and is_test_source(second))
    ]
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
