#!/usr/bin/python3
"""Exits with 1 if a source includes a header that scripts/layers.txt does not allow."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def read_layers() -> dict[str, set[str]]:
    """Maps each directory to all that it may include, itself among them."""
    allowed: dict[str, set[str]] = {}
    for line in (ROOT / "scripts/layers.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        directory, dependencies = line.split(":")
        if directory in allowed or not allowed.keys() >= set(dependencies.split()):
            sys.exit(f"layers.txt: {directory} must appear once, after all of its dependencies")
        allowed[directory] = {directory}.union(*(allowed[name] for name in dependencies.split()))
    return allowed


def find_violations(allowed: dict[str, set[str]]) -> Iterator[str]:
    top_directories = sorted({directory.split("/")[0] for directory in allowed})
    for top_directory in top_directories:
        for path in sorted((ROOT / top_directory).rglob("*.[ch]pp")):
            source = path.relative_to(ROOT)
            includable = allowed.get(str(source.parent))
            if includable is None:
                yield f"{source}: its directory is not in layers.txt"
                continue
            includes = re.findall(r'^\s*#\s*include\s*([<"])(.*?)[>"]', path.read_text(), re.M)
            for delimiter, header in includes:
                is_project_header = delimiter == '"' or (ROOT / header).is_file()
                if is_project_header and str(Path(header).parent) not in includable:
                    yield f"{source} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(find_violations(read_layers())) or None)
