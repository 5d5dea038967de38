"""Presents the JSON of a result as Python objects, so that a new field needs no code here."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from trilemma._calls import Output
from trilemma._inputs import StateLabels, format_state_name
from trilemma._values import Certificate, Enclosure, ExactArray, Verdict, parse_exact_value

VERDICT_FIELDS = {"verdict", "holds_by"}
EXACT_FIELDS = {"witness", "undecided_instance", "exact", "K", "M"}
STATE_FIELDS = {"state", "support", "A_O", "A_P", "attracting", "borderline"}


class ResultContext:
    """What the records of one result share."""

    def __init__(self, output: Output, labels: StateLabels = None, is_game: bool = False) -> None:
        self.output = output
        self.labels = labels
        self.is_game = is_game

    @cached_property
    def _labels_by_name(self) -> dict[str, Hashable]:
        labels = [] if self.labels is None else self.labels
        return {format_state_name(label): label for label in labels}

    def get_label(self, state_name: str) -> Hashable:
        return int(state_name) if self.labels is None else self._labels_by_name[state_name]

    def get_certificate(self, json_path: str, file_path: str | None) -> Certificate | str | None:
        if not self.output.has_format(json_path):
            return file_path
        certificate = Certificate(self.output.render_text(json_path))
        certificate.path = None if file_path is None else Path(file_path)
        return certificate


class Record(Mapping[str, Any]):
    """An object of the command line's JSON, whose fields are both attributes and items.

    A field that a subclass declares is None if the JSON omits it.
    """

    # The subclass of Record for the objects in a field.
    _field_classes: ClassVar[dict[str, type[Record]]] = {}

    def __init__(self, context: ResultContext, fields: dict[str, Any] | None = None,
                 json_path: str = "") -> None:
        self._context = context
        self._json_path = json_path
        if fields is not None:
            self._fields = fields

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(self._context.output.parse_json())

    def _convert_value(self, name: str, value: Any, json_path: str) -> Any:
        if name == "certificate":
            return self._context.get_certificate(json_path, value)
        if name in EXACT_FIELDS:
            return parse_exact_value(value)
        if isinstance(value, list):
            entries = [self._convert_value(name, entry, f"{json_path}/{index}")
                       for index, entry in enumerate(value)]
            return ExactArray(entries) if entries and isinstance(entries[0], Enclosure) else entries
        if isinstance(value, dict):
            if value.keys() == {"lo", "hi"}:
                return Enclosure.parse_endpoints(value["lo"], value["hi"])
            return self._field_classes.get(name, Record)(self._context, value, json_path)
        if isinstance(value, str) and name in STATE_FIELDS and self._context.is_game:
            return self._context.get_label(value)
        return Verdict(value) if isinstance(value, str) and name in VERDICT_FIELDS else value

    def to_dict(self) -> dict[str, Any]:
        """The fields as the option --json prints them."""
        return copy.deepcopy(self._fields)

    def __getitem__(self, name: str) -> Any:
        return self._convert_value(name, self._fields[name], f"{self._json_path}/{name}")

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            if name in self._fields:
                return self[name]
            if name in type(self).__annotations__:
                return None
        raise AttributeError(f"{type(self).__name__} has no field '{name}'")

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.items())})"


class TextResult:
    """A result that prints as it does on the command line."""

    _context: ResultContext

    def __repr__(self) -> str:
        return self._context.output.render_text("text").rstrip()

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(repr(self))


class PageResult(TextResult):
    """A result that a notebook displays as the page of the option --report."""

    def to_html(self) -> str:
        """The report, as a self-contained page."""
        return self._context.output.render_text("html")

    def _repr_html_(self) -> str:
        # A frame separates the page's styles from the notebook's, and `base` keeps its links in it.
        page = self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        attribute = page.replace("&", "&amp;").replace('"', "&quot;")
        # The plots grow slightly once the scroll bar is gone.
        fit_height = "this.style.height = 1.03 * this.contentDocument.body.scrollHeight + 'px'"
        return (f'<iframe title="trilemma report" sandbox="allow-same-origin" srcdoc="{attribute}" '
                f'style="width: 100%; height: 40em; border: 0" onload="{fit_height}"></iframe>')
