"""Runs the shards of a check on an executor, and merges their results."""

import os
import time
import uuid
from collections import Counter
from concurrent.futures import CancelledError, Executor, Future
from dataclasses import replace
from pathlib import Path

from trilemma._calls import Call, Output
from trilemma._errors import InputError, issue_warning
from trilemma._inputs import Arguments
from trilemma._progress import Progress, ProgressDisplay

# A constant, so that the results do not depend on the executor or the machine.
DEFAULT_SHARD_COUNT = 4
MAX_SHARD_COUNT = 100_000
MAX_ATTEMPTS = 3
POLL_INTERVAL_SECONDS = 0.02

# An executor cannot cancel a running task, but shards in the caller's process can read this.
_cancelled_campaign_ids: set[str] = set()


def run_shard(call: Call, campaign_id: str) -> bytes:
    """Returns the content of the shard's file."""
    def check_cancellation(status: str) -> None:
        if campaign_id in _cancelled_campaign_ids:
            raise CancelledError

    return call.run_command(check_cancellation).render_bytes("json")


def embed_claim_files(call: Call) -> Call:
    """A worker may have another working directory, or no access to the files."""
    names, texts = [], dict(call.texts)
    for name in call.arguments["CLAIMS"]:
        if name not in call.texts and os.path.isfile(name) and os.access(name, os.R_OK):
            name = os.path.abspath(name)
            texts[name] = Path(os.fsdecode(name)).read_bytes()
        names.append(name)
    return replace(call, arguments={**call.arguments, "CLAIMS": names}, texts=texts)


def resolve_shard_count(call: Call, shard_count: int | None) -> int:
    if shard_count is None:
        # Each shard needs a trial. The shards report a count that is invalid.
        trials = call.arguments.get("--trials", [""])[0]
        has_few_trials = trials in map(str, range(1, DEFAULT_SHARD_COUNT))
        return int(trials) if has_few_trials else DEFAULT_SHARD_COUNT
    if shard_count not in range(1, MAX_SHARD_COUNT + 1):
        raise InputError(
            f"shards must be an integer from 1 to {MAX_SHARD_COUNT}, not {shard_count!r}")
    return int(shard_count)


class Campaign:
    """Submits a shard again if its worker fails."""

    def __init__(self, call: Call, executor: Executor, shard_count: int) -> None:
        self.call = call
        self.executor = executor
        self.shard_names = [f"{index + 1}/{shard_count}" for index in range(shard_count)]
        self.campaign_id = uuid.uuid4().hex
        self.futures: dict[str, Future[bytes]] = {}
        self.attempt_counts: Counter[str] = Counter()
        self.contents: dict[str, bytes] = {}
        self.errors: dict[str, Exception] = {}

    def submit_shard(self, name: str) -> None:
        self.attempt_counts[name] += 1
        call = replace(self.call, arguments={**self.call.arguments, "--shard": [name]})
        try:
            self.futures[name] = self.executor.submit(run_shard, call, self.campaign_id)
        except RuntimeError as error:
            # The executor is broken or shut down.
            self.errors.setdefault(name, error)

    def collect_shard(self, name: str) -> None:
        try:
            self.contents[name] = self.futures.pop(name).result()
            self.errors.pop(name, None)
        except InputError:
            raise
        except Exception as error:
            self.errors[name] = error
            if self.attempt_counts[name] < MAX_ATTEMPTS:
                self.submit_shard(name)

    def run_shards(self, display: ProgressDisplay) -> None:
        try:
            for name in self.shard_names:
                self.submit_shard(name)
            while self.futures:
                time.sleep(POLL_INTERVAL_SECONDS)
                for name in [name for name, future in self.futures.items() if future.done()]:
                    self.collect_shard(name)
                display.show_status(f"{len(self.contents)} of {len(self.shard_names)} shards")
        except BaseException:
            _cancelled_campaign_ids.add(self.campaign_id)
            for future in self.futures.values():
                future.cancel()
            raise
        finally:
            display.clear_line()


def run_campaign(call: Call, executor: Executor, shard_count: int | None,
                 output_arguments: Arguments, progress: Progress) -> Output:
    """Raises a shard's error if no shard is complete."""
    campaign = Campaign(embed_claim_files(call), executor, resolve_shard_count(call, shard_count))
    campaign.run_shards(ProgressDisplay(progress))
    for name, error in campaign.errors.items():
        if not campaign.contents:
            raise error
        issue_warning(f"shard {name} failed: {error!r}")
    texts = {f"shard {name}".encode(): campaign.contents[name]
             for name in campaign.shard_names if name in campaign.contents}
    limits = {name: call.arguments[name] for name in call.arguments.keys() & {"--time", "--jobs"}}
    arguments = {**limits, **output_arguments, "SHARDS": list(texts)}
    return Call("merge", arguments, texts).run_command(progress)
