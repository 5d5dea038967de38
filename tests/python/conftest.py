import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas
import pytest

import trilemma

ROOT = Path(__file__).resolve().parents[2]
PACKAGE_PARENT = Path(trilemma.__file__).parents[1]


@pytest.fixture(autouse=True)
def isolate_test(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE_PARENT))


@pytest.fixture(scope="session")
def repository() -> Path:
    return ROOT


@pytest.fixture(scope="session")
def claims_path() -> Path:
    return Path(__file__).parent / "data/sample.claims"


@pytest.fixture(scope="session")
def results(claims_path: Path) -> trilemma.CheckResults:
    return trilemma.check_claims(claims_path, seed=1, trials=2000, jobs=1)


@pytest.fixture
def scores() -> pandas.DataFrame:
    """Every number is exact both as a decimal and as a double."""
    return pandas.DataFrame(
        {"r_O": [1.25, 0.875, 0.125, -0.75], "r_P": [-1, 0.75, 1, 1.25], "p0": [4, 3, 2, 1]},
        pandas.Index(["terse", "thorough", "friendly", "flattering"], name="state"))


@pytest.fixture
def run_program() -> Callable[..., subprocess.CompletedProcess[str]]:
    def run_arguments(*arguments: object) -> subprocess.CompletedProcess[str]:
        command = [PACKAGE_PARENT.parent / "trilemma", *map(str, arguments), "--jobs", "1"]
        return subprocess.run(command, capture_output=True, text=True)
    return run_arguments


@pytest.fixture
def read_program_json(run_program: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: json.loads(run_program(*arguments, "--json").stdout)


@pytest.fixture
def run_python() -> Callable[..., subprocess.CompletedProcess[str]]:
    def run_arguments(*arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True,
                              text=True, timeout=300, env={**os.environ, **variables})
    return run_arguments
