"""Converts the caller's values to the inputs of the native commands, without rounding."""

import math
import numbers
import os
import sys
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from trilemma._errors import InputError
from trilemma._native import call_in_default_environment
from trilemma._values import Expression

# A list, an array, a pandas series or a dictionary, with one number for each state.
Values: TypeAlias = Any
# An integer of at least 2, or math.inf.
PoolSize: TypeAlias = int | float | str
FilePath: TypeAlias = str | os.PathLike[str]
Arguments: TypeAlias = dict[str, list[Any]]
# The label, and packed doubles or constants of the claim language.
Column: TypeAlias = tuple[str, bytes | list[str]]
# r_O, r_P, p0, and the names of the states.
GameColumns: TypeAlias = tuple[Column, Column | None, Column | None, list[str]]
# None if the states are identified by their indices.
StateLabels: TypeAlias = Sequence[Hashable] | None

FLOAT64 = np.dtype(np.float64)
MAX_EXACT_INTEGER = 2**53


def format_number(value: object) -> str | None:
    """The exact value in the claim language, or None if `value` is not a real number."""
    if isinstance(value, (str, Decimal, Expression)):
        return str(value)
    if isinstance(value, np.timedelta64):
        return None
    if isinstance(value, numbers.Rational):
        ratio = int(value.numerator), int(value.denominator)
    elif isinstance(value, np.bool_):
        ratio = int(value), 1
    elif not isinstance(value, (float, np.floating)):
        return None
    elif np.isfinite(value):
        ratio = call_in_default_environment(value.as_integer_ratio)
    else:
        return str(value)
    # str(int) has a limit of 4300 digits.
    return "/".join(str(Decimal(part)) for part in (ratio[:1] if ratio[1] == 1 else ratio))


def format_value(value: Any) -> str:
    """A number, a list, a set of states' indices, or text in the claim language."""
    if isinstance(value, (set, frozenset)) and all(isinstance(x, numbers.Integral) for x in value):
        states = ", ".join(f"state({index + 1})" for index in sorted(value))
        return "{" + states + "}" if value else "empty"
    if isinstance(value, (list, tuple)) or np.ndim(value) > 0:
        return "[" + ", ".join(map(format_value, value)) + "]"
    return format_number(value) or repr(value)


def format_option(value: object) -> str:
    """For counts and durations, which need no exact fraction."""
    if isinstance(value, (float, np.floating)) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return str(value)


def make_arguments(options: Mapping[str, object]) -> Arguments:
    """Leaves out each option that is None or False."""
    return {name: [str(value) if type(value) is int else format_option(value)]
            for name, value in options.items() if value is not None and value is not False}


def encode_text(text: object, parameter: str) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"{parameter} must be a string, not {type(text).__name__}")
    return text.encode(errors="replace")


def encode_path(path: object, parameter: str) -> bytes:
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"{parameter} must be a string or a path, not {type(path).__name__}")
    if b"\0" in (encoded_path := os.fsencode(path)):
        raise InputError(f"{parameter} contains a null character")
    return encoded_path


def make_output_arguments(output_directory: FilePath | None, force: bool) -> Arguments:
    if output_directory is None:
        return {}
    return {"--out": [encode_path(output_directory, "output_directory")],
            **make_arguments({"--force": force})}


def convert_to_array(values: Values) -> np.ndarray:
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data.astype(object))
    if not isinstance(values, Sequence) or isinstance(values, (str, bytes)):
        return np.asarray(values)
    # NumPy would round a large integer that is in one list with a float.
    entry_types = set(map(type, values))
    if entry_types <= {float, np.float64} or (
            entry_types <= {float, int} and all(abs(x) <= MAX_EXACT_INTEGER for x in values)):
        return np.array(list(values), FLOAT64)
    return np.fromiter(values, object, len(values))


def convert_values(values: Values, label: str) -> bytes | list[str]:
    array = convert_to_array(values)
    if array.ndim != 1:
        description = f"an array of shape {array.shape}" if array.ndim else type(values).__name__
        raise InputError(f"{label} must have one number for each state, but is {description}")
    kind = array.dtype.kind
    if kind not in "biufOU":
        raise InputError(f"{label} must have real numbers, but its dtype is {array.dtype}")
    if (kind in "bf" and array.itemsize <= 8) or (kind in "iu" and bool(
            np.all((-MAX_EXACT_INTEGER < array) & (array < MAX_EXACT_INTEGER)))):
        return array.astype(FLOAT64).tobytes()
    constants = []
    for index, entry in enumerate(array):
        if (constant := format_number(entry)) is None:
            raise InputError(f'{label}[{index}]: "{entry!r:.40}" is not a number')
        constants.append(constant)
    return constants


def is_series(values: Values) -> bool:
    return "pandas" in sys.modules and isinstance(values, sys.modules["pandas"].Series)


def align_values(values: Values, labels: Any, expected_labels: Any, parameter: str) -> Values:
    """Reorders `values` from the order of `labels` to that of `expected_labels`."""
    if labels is expected_labels or list(labels) == list(expected_labels):
        return values
    indices = {label: index for index, label in enumerate(labels)}
    if differences := indices.keys() ^ set(expected_labels):
        raise InputError(f"{parameter} has other states than the preceding argument: only one of "
                         f"them has {min(map(repr, differences))}")
    if not len(indices) == len(labels) == len(expected_labels):
        raise InputError(f"{parameter} cannot be aligned with the preceding argument, because a "
                         "label is repeated and their orders differ")
    return convert_to_array(values)[[indices[label] for label in expected_labels]]


def convert_columns(parameters: Mapping[str, Values]) -> tuple[list[Any], StateLabels]:
    """One Column, or None, for each parameter. The first with labels gives the states' order."""
    columns: list[Column | None] = []
    state_labels: Any = None
    for parameter, values in parameters.items():
        label, labels = parameter, None
        if type(values) is not np.ndarray:
            if values is None:
                columns.append(None)
                continue
            if is_series(values):
                label = values.name if isinstance(values.name, str) else parameter
                values, labels = values.to_numpy(), values.index
                if hasattr(state_labels, "equals") and labels.equals(state_labels):
                    labels = state_labels
            elif isinstance(values, Mapping):
                values, labels = list(values.values()), list(values)
        if labels is not None:
            state_labels = labels if state_labels is None else state_labels
            values = call_in_default_environment(align_values, values, labels, state_labels,
                                                 parameter)
        if type(values) is np.ndarray and values.dtype == FLOAT64 and values.ndim == 1:
            columns.append((label, values.tobytes()))
        else:
            columns.append((label, call_in_default_environment(convert_values, values, label)))
    return columns, state_labels


def format_state_name(label: Hashable) -> str:
    """A lone surrogate has no encoding in UTF-8."""
    return str(label).encode(errors="backslashreplace").decode()


def convert_game(r_O: Values, r_P: Values, p0: Values) -> tuple[GameColumns, StateLabels]:
    (owner, public, initial), labels = convert_columns({"r_O": r_O, "r_P": r_P, "p0": p0})
    if owner is None:
        raise InputError("r_O is required")
    # The default index of a series needs no names, which are slow to format.
    if labels is not None and [getattr(labels, name, None) for name in ("start", "step")] == [0, 1]:
        labels = None
    names = [] if labels is None else list(map(format_state_name, labels))
    return (owner, public, initial, names), labels
