"""The results of the calls on claims and certificates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from trilemma._calls import Output
from trilemma._records import PageResult, Record, ResultContext, TextResult
from trilemma._values import Certificate, Enclosure, ExactArray, Verdict, parse_exact_value

if TYPE_CHECKING:
    import pandas


class ConclusionResult(Record):
    """The result of one `show`."""

    label: str
    text: str
    verdict: Verdict
    witness: dict[str, Any] | None
    certificate: Certificate | None
    reason: str | None


class ClaimResult(PageResult, Record):
    """The result of one claim."""

    _field_classes = {"shows": ConclusionResult}

    name: str
    title: str
    verdict: Verdict
    expect: str
    # Whether the verdicts meet the expectations of the claim and of its conclusions.
    met: bool
    # The exact value of each variable, if the verdict is `refuted` or `undefined`.
    witness: dict[str, Any] | None
    certificate: Certificate | None
    trials: int
    seconds: float
    shows: list[ConclusionResult]
    steps: list[Record] | None
    open_goal: Record | None
    proof_text: Record | None

    def require_met(self) -> None:
        """Raises an AssertionError with the report, unless `met` is true."""
        if not self.met:
            raise AssertionError(f"{self._context.output.render_text('failure')}\n{self!r}")


class CheckResults(PageResult, Mapping[str, ClaimResult]):
    """The result of each claim, by name. A repeated name gets the suffix ~2, ~3 and so on."""

    def __init__(self, output: Output) -> None:
        self._context = ResultContext(output)
        fields = output.parse_json()
        self._claims: dict[str, ClaimResult] = {}
        name_counts: Counter[str] = Counter()
        for claim_fields, claim_output in zip(fields.pop("claims"), output.list_claims()):
            name = claim_fields["name"]
            name_counts[name] += 1
            key = name if name_counts[name] == 1 else f"{name}~{name_counts[name]}"
            self._claims[key] = ClaimResult(ResultContext(claim_output), claim_fields)
        self._record = Record(self._context, fields)

    @property
    def met(self) -> bool:
        """Whether every claim met its expectation, and no shard is missing."""
        is_complete = "shards" not in self._record or not self._record.shards.missing
        return is_complete and all(claim.met for claim in self.values())

    def to_dict(self) -> dict[str, Any]:
        """The results as the option --json prints them."""
        return dict(self._context.output.parse_json())

    def to_frame(self) -> pandas.DataFrame:
        """One row for each claim."""
        import pandas
        columns = ["title", "verdict", "expect", "met", "trials", "seconds"]
        rows = [[claim._fields[column] for column in columns] for claim in self.values()]
        return pandas.DataFrame(rows, pandas.Index(self._claims, name="claim"), columns)

    def to_markdown(self) -> str:
        """The refutations and the proofs, as a note for the authors."""
        return self._context.output.render_text("markdown")

    def to_latex(self) -> str:
        """As `to_markdown`."""
        return self._context.output.render_text("latex")

    def __getattr__(self, name: str) -> Any:
        """The other fields of the JSON, such as `seed` and `summary`."""
        if name.startswith("_") or name not in self._record:
            raise AttributeError(f"CheckResults has no field '{name}'")
        return self._record[name]

    def __getitem__(self, name: str) -> ClaimResult:
        return self._claims[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._claims)

    def __len__(self) -> int:
        return len(self._claims)


class ConstantBracket(TextResult, Record):
    """The values between which a claim turns from false to true."""

    refuted_at: float | None
    holds_at: float | None
    holds_by: Verdict | None
    sharp: bool
    unbounded: bool
    limit: float | None
    edge: str | None
    refuted: ClaimResult | None
    holds: ClaimResult | None
    certificate: Certificate | None

    def __init__(self, output: Output) -> None:
        super().__init__(ResultContext(output))
        names = [name for name in ("refuted", "holds") if self._fields[name] is not None]
        self._sides = {name: ClaimResult(ResultContext(side_output), self._fields[name])
                       for name, side_output in zip(names, output.list_claims())}

    def __getitem__(self, name: str) -> Any:
        if name == "certificate" and "refuted" in self._sides:
            return self._sides["refuted"].certificate
        return self._sides[name] if name in self._sides else super().__getitem__(name)


class Verification(TextResult, Record):
    """What a certificate that the checker accepted establishes."""

    claim: str
    verdict: Verdict
    # The claim as the checker read it.
    source: str
    witness: dict[str, Any]
    states_covered: Record | None


def convert_evaluation(fields: dict[str, Any]) -> Any:
    if "exact" in fields:
        return parse_exact_value(fields["exact"])
    if "entries" in fields:
        return ExactArray(map(convert_evaluation, fields["entries"]))
    if "lo" in fields:
        return Enclosure.parse_endpoints(fields["lo"], fields["hi"])
    return {"true": True, "false": False}.get(fields["value"])


class Evaluation(TextResult):
    """The value of an expression at a witness. It converts to float, to bool and to an array."""

    def __init__(self, output: Output) -> None:
        self._context = ResultContext(output)
        fields = self.to_dict()
        # Exact if possible, otherwise an Enclosure. None if it is undefined or unknown.
        self.value: Any = convert_evaluation(fields)
        # Only for a number.
        self.enclosure: Enclosure | None = (
            Enclosure.parse_endpoints(fields["lo"], fields["hi"]) if "lo" in fields else None)

    def to_dict(self) -> dict[str, Any]:
        """The value as the option --json prints it."""
        return dict(self._context.output.parse_json())

    def __float__(self) -> float:
        return float(self.value)

    def __bool__(self) -> bool:
        if not isinstance(self.value, bool):
            raise TypeError(f"the value '{self!r:.60}' is neither true nor false")
        return self.value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.value, dtype=float if dtype is None else dtype)
