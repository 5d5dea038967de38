"""Collects *.claims files in pytest, with one test for each claim."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from trilemma._calls import Call
from trilemma._claims import check_claims
from trilemma._errors import InputError
from trilemma._inputs import encode_path

OPTION_HELP = {
    "seed": "the seed of the search",
    "trials": "the number of trials for each claim",
    "time": "the timeout for each claim, in seconds",
    "jobs": "the number of threads",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("trilemma")
    for name, help_text in OPTION_HELP.items():
        group.addoption(f"--trilemma-{name}", metavar="N", help=help_text)
    group.addoption("--trilemma-prove", action="store_true", default=None,
                    help="raise the budget of the search for proofs")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ClaimFile.from_parent(parent, path=file_path) if file_path.suffix == ".claims" else None


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            output = Call("list", {"CLAIMS": [encode_path(self.path, "path")]}).run_command()
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for claim in output.parse_json()["libraries"][0]["claims"]:
            yield ClaimItem.from_parent(self, name=claim["name"], line=claim["line"])


class ClaimItem(pytest.Item):
    """Passes if the claim meets its `expect`."""

    def __init__(self, *, line: int, **node_arguments: Any) -> None:
        super().__init__(**node_arguments)
        self.line = line

    def runtest(self) -> None:
        options = {name: self.config.getoption(f"--trilemma-{name}")
                   for name in [*OPTION_HELP, "prove"]}
        check_claims(self.path, claim=self.name, progress=False, **options)[self.name].require_met()

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (AssertionError, InputError)):
            return f"{excinfo.value}\n\n{self.path}:{self.line}"
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"claim {self.name}"
