"""A call of a native command, and its output."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from trilemma import _native
from trilemma._inputs import Arguments, GameColumns
from trilemma._progress import Progress
from trilemma._workers import run_in_worker


@dataclass
class Call:
    command: str
    arguments: Arguments
    # The contents of the files in `arguments` that are in memory, by name.
    texts: dict[bytes, bytes] = field(default_factory=dict)
    game: GameColumns | None = None

    def run_native(self, progress: Progress = None) -> _native.Output:
        return run_in_worker(
            partial(_native.run_command, self.command, self.arguments, self.texts, self.game),
            progress)

    def run_command(self, progress: Progress = None) -> Output:
        return Output(self.run_native(progress))


class Output:
    """Renders each format on first use, and all formats when it is pickled.

    The page on a game takes seconds to render. It is left out if there is a `page_call`, which
    repeats the command if the page is needed after unpickling.
    """

    def __init__(self, native: _native.Output, page_call: Call | None = None) -> None:
        self._native: _native.Output | None = native
        self._page_call = page_call
        self._contents: dict[str, bytes] = {}

    def has_format(self, name: str) -> bool:
        return name in (self._contents if self._native is None else self._native.list_formats())

    def list_claims(self) -> list[Output]:
        """Requires an output that was not unpickled."""
        assert self._native is not None
        return [Output(claim) for claim in self._native.list_claims()]

    def render_bytes(self, name: str) -> bytes:
        if name not in self._contents:
            if self._native is None:
                assert self._page_call is not None
                self._native = self._page_call.run_native()
            self._contents[name] = run_in_worker(partial(self._native.render, name))
        return self._contents[name]

    def render_text(self, name: str) -> str:
        return self.render_bytes(name).decode(errors="replace")

    def parse_json(self) -> Any:
        return _native.call_in_default_environment(json.loads, self.render_bytes("json"))

    def __getstate__(self) -> dict[str, Any]:
        for name in [] if self._native is None else self._native.list_formats():
            if name != "html" or self._page_call is None:
                self.render_bytes(name)
        return {**self.__dict__, "_native": None}
