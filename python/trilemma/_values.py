"""The values that results contain."""

from __future__ import annotations

import enum
import math
import os
import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from trilemma._native import call_in_default_environment, enclose_constant


class Verdict(str, enum.Enum):
    """Compares equal to its name in lower case."""

    REFUTED = "refuted"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"
    VACUOUS = "vacuous"
    PASSED = "passed"
    PROVED = "proved"

    def __str__(self) -> str:
        return str(self.value)


class Certificate(str):
    """The JSON text of a certificate."""

    # Where it was saved, if the call had an `output_directory`.
    path: Path | None = None

    def save_file(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Raises FileExistsError if `path` exists, unless `force` is set."""
        with open(path, "w" if force else "x", encoding="utf-8") as file:
            file.write(self)

    def __repr__(self) -> str:
        return f"<Certificate of {len(self)} characters>"


def round_decimal(value: Decimal, direction: float) -> float:
    """The nearest float on the side of `direction`, which is an infinity."""
    nearest = float(value)
    rounded = Decimal.from_float(nearest)
    is_on_wrong_side = rounded < value if direction > 0 else rounded > value
    return math.nextafter(nearest, direction) if is_on_wrong_side else nearest


@dataclass(frozen=True)
class Enclosure:
    """An interval that contains the true value. `lo` and `hi` are rounded outwards to floats."""

    lo: float
    hi: float
    # The endpoints with their full precision and exponent range.
    lo_decimal: Decimal = field(repr=False)
    hi_decimal: Decimal = field(repr=False)

    @staticmethod
    def parse_endpoints(lo_text: str, hi_text: str) -> Enclosure:
        lo, hi = Decimal(lo_text), Decimal(hi_text)
        return Enclosure(call_in_default_environment(round_decimal, lo, -math.inf),
                         call_in_default_environment(round_decimal, hi, math.inf), lo, hi)

    def __float__(self) -> float:
        return self.lo / 2 + self.hi / 2

    def __contains__(self, value: Any) -> bool:
        return bool(self.lo_decimal <= value <= self.hi_decimal)


@dataclass(frozen=True)
class Expression:
    """An exact irrational number in the claim language, such as log(2)."""

    text: str

    def __float__(self) -> float:
        lo, hi = enclose_constant(self.text)
        return lo if lo == hi else lo / 2 + hi / 2

    def __repr__(self) -> str:
        return self.text


class ExactArray(list[Any]):
    """A list of exact values or enclosures, which NumPy converts to floats by default."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("an ExactArray cannot be converted without a copy")
        return np.array(list(self), dtype=float if dtype is None else dtype)


def parse_literal(literal: str) -> Any:
    """Converts a constant of the claim language. States become indices, from 0."""
    if match := re.fullmatch(r"(-?\d+)(?:/(\d+))?", literal):
        # int(str) has a limit of 4300 digits.
        return Fraction(int(Decimal(match[1])), int(Decimal(match[2] or 1)))
    if match := re.fullmatch(r"state\((\d+)\)", literal):
        return int(match[1]) - 1
    if literal == "empty":
        return frozenset()
    if literal.startswith("{"):
        return frozenset(map(parse_literal, literal[1:-1].split(", ")))
    return math.inf if literal == "inf" else Expression(literal)


def parse_exact_value(value: Any, is_entry: bool = False) -> Any:
    """Converts the literals in a JSON value. An integer outside a list becomes an int."""
    if isinstance(value, dict):
        return {name: parse_exact_value(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return ExactArray(parse_exact_value(entry, is_entry=True) for entry in value)
    exact = parse_literal(value) if isinstance(value, str) else value
    is_integer = isinstance(exact, Fraction) and exact.denominator == 1
    return exact.numerator if is_integer and not is_entry else exact
