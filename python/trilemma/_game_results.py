"""The results of the calls on games."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from trilemma._calls import Call
from trilemma._errors import InputError
from trilemma._inputs import Arguments, GameColumns, StateLabels, make_arguments
from trilemma._records import PageResult, Record, ResultContext
from trilemma._values import Enclosure, ExactArray

if TYPE_CHECKING:
    import pandas


class Enclosures:
    """The true value at each state is between `lo` and `hi`. NumPy converts it to the midpoints."""

    def __init__(self, endpoints: bytearray, labels: StateLabels) -> None:
        array = np.frombuffer(endpoints)
        state_count = len(array) // 2
        self.lo: NDArray[np.float64] = array[:state_count]
        self.hi: NDArray[np.float64] = array[state_count:]
        self._labels = labels

    @property
    def states(self) -> Sequence[Hashable]:
        """The label of each entry."""
        return range(len(self)) if self._labels is None else list(self._labels)

    @property
    def midpoint(self) -> NDArray[np.float64]:
        return self.lo + (self.hi - self.lo) / 2

    def to_frame(self) -> pandas.DataFrame:
        """One row for each state, with the columns lo and hi."""
        import pandas
        return pandas.DataFrame({"lo": self.lo, "hi": self.hi}, self._labels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.midpoint, dtype)

    def __len__(self) -> int:
        return len(self.lo)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(lo={self.lo!r}, hi={self.hi!r})"


class Weights(Enclosures):
    """The Bradley-Terry weight at each state."""

    def __init__(self, endpoints: bytearray, labels: StateLabels, arguments: Arguments,
                 game: GameColumns) -> None:
        Enclosures.__init__(self, endpoints, labels)
        self._arguments = arguments
        self._game = game

    def list_enclosures(self) -> list[Enclosure]:
        """Computes the weights again, with endpoints that are not limited to floats."""
        output = Call("weights", self._arguments, {}, self._game).run_command()
        return [state.H for state in Record(ResultContext(output)).states]


class Limit(Record):
    """The limit of a game. If `decided` is false, `reason` says why."""

    decided: bool
    reason: str | None
    # The limit is p0 conditioned on these states, and has these masses at them.
    support: list[Hashable] | None
    masses: ExactArray | None
    rate: Enclosure | None
    # In each round t, the mass outside the support is at most C rho^t.
    C: Decimal | None
    rho: Decimal | None
    from_round: int | None
    owner_favourite_wins: bool | None
    public_favourite_wins: bool | None
    # A path, if the call had an `output_directory`.
    certificate: str | None

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        return Decimal(value) if name in ("C", "rho") else value


class GameRun(PageResult, Record):
    """The certified trajectory of a game, and its limit."""

    _field_classes = {"limit": Limit}

    # The last round, which is below the requested one after a timeout.
    round: int
    # None if the call had limit=False.
    limit: Limit
    seconds: float

    def __init__(self, context: ResultContext, call: Call) -> None:
        super().__init__(context)
        self._call = call

    @cached_property
    def masses(self) -> Enclosures:
        """The mass at each state in the last round."""
        endpoints = bytearray(self._context.output.render_bytes("masses"))
        return Enclosures(endpoints, self._context.labels)

    def to_frame(self, endpoint: Literal["lo", "hi"] | None = None, *, observables: bool = False,
                 top: int | None = None, every: int | None = None) -> pandas.DataFrame:
        """Computes the trajectory again, with a row for each round and a column for each state.

        endpoint: that end of each enclosure, in place of its midpoint.
        observables: the optimal sets' masses, the entropy and the mean rewards, in place of states.
        top: only that many states, which have the largest masses in the last round.
        every: the stride of the rounds.
        """
        import pandas
        if endpoint not in ("lo", "hi", None):
            raise InputError(f"endpoint must be 'lo', 'hi' or None, not {endpoint!r}")
        arguments = {**self._call.arguments, **make_arguments(
            {"--rounds": self.round, "--no-limit": True, "--every": every,
             "--top": 1 if observables else top})}
        arguments.pop("--time", None)
        output = replace(self._call, command="tabulate", arguments=arguments).run_command()
        observable_names, state_names = output.parse_json()
        column_count = len(observable_names) + len(state_names)
        rows = np.frombuffer(output.render_bytes("rows")).reshape(-1, 1 + 2 * column_count)
        lo, hi = rows[:, 1::2], rows[:, 2::2]
        values = lo + (hi - lo) / 2 if endpoint is None else lo if endpoint == "lo" else hi
        columns = slice(len(observable_names)) if observables else slice(-len(state_names), None)
        labels = observable_names if observables else map(self._context.get_label, state_names)
        index = pandas.Index(rows[:, 0].astype(int), name="round")
        return pandas.DataFrame(values[:, columns], index, list(labels), copy=True)


class AuditedSetting(Record):
    """One audit of a sweep."""

    _field_classes = {"limit": Limit}


class Audit(PageResult, Record):
    """The paper's constants beside the true ones. With a sweep, `sweep` has a record per value."""

    _field_classes = {"limit": Limit, "sweep": AuditedSetting}

    regime: str | None
    A_O: list[Hashable] | None
    A_P: list[Hashable] | None
    # An Enclosure for each constant, or None if it has no value.
    constants: Record | None
    details: Record | None
    limit: Limit | None
    swept: str | None
    sweep: list[Record] | None

    def to_frame(self) -> pandas.DataFrame:
        """The constants' midpoints, with one row for each audit."""
        import pandas
        return pandas.DataFrame([
            {"K": audit.K, "M": audit.M, **{name: np.nan if value is None else float(value)
                                            for name, value in audit["constants"].items()}}
            for audit in self.get("sweep", [self])])


class Simulation(PageResult, Record):
    """Statistics of the loop with finite batches, beside the certified trajectory."""

    replicates: int
    leaders: list[Record]
    states: list[Record]

    def to_frame(self) -> pandas.DataFrame:
        """One row for each tracked state and reported round."""
        import pandas
        return pandas.DataFrame([
            {"state": state.state, "round": row.round, "mean": row.mean,
             "standard_error": row.standard_error, "band_lo": row.band[0], "band_hi": row.band[1],
             "certified": float(row.certified)}
            for state in self.states for row in state.rounds])
