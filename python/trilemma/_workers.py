"""Runs native calls on worker threads.

Python runs signal handlers only on the main thread, between bytecodes. The caller therefore waits
in Python, where it can raise KeyboardInterrupt and show progress.
"""

import atexit
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Generic, TypeVar

from trilemma._errors import issue_warning
from trilemma._native import Monitor
from trilemma._progress import Progress, ProgressDisplay

T = TypeVar("T")

POLL_INTERVAL_SECONDS = 0.1
# After this time, an interrupted call returns although its worker is still stopping.
CANCELLATION_TIMEOUT_SECONDS = 0.3
# Evaluating the deepest claim takes 6 MB, which exceeds the default of some systems.
STACK_BYTES = 16 << 20


class Job(Generic[T]):
    result: T

    def __init__(self, function: Callable[[Monitor], T]) -> None:
        self.function = function
        self.monitor = Monitor()
        self.error: Exception | None = None
        # Released when the job is complete. A lock is much faster than a threading.Event.
        self.completion = threading.Lock()
        self.completion.acquire()

    def wait_until_complete(self, timeout_seconds: float) -> bool:
        is_complete = self.completion.acquire(timeout=timeout_seconds)
        if is_complete:
            self.completion.release()
        return is_complete


# Workers are reused, because the libraries keep a cache of constants for each thread.
_idle_queues: list[SimpleQueue[Job]] = []
_running_jobs: set[Job] = set()


def serve_jobs(queue: SimpleQueue[Job]) -> None:
    while True:
        job = queue.get()
        _running_jobs.add(job)
        try:
            job.result = job.function(job.monitor)
        except Exception as error:
            job.error = error
        _running_jobs.remove(job)
        _idle_queues.append(queue)
        job.completion.release()
        del job


def acquire_worker_queue() -> SimpleQueue[Job]:
    try:
        return _idle_queues.pop()
    except IndexError:
        queue: SimpleQueue[Job] = SimpleQueue()
    previous_stack_bytes = threading.stack_size(STACK_BYTES)
    try:
        threading.Thread(target=serve_jobs, args=(queue,), name="trilemma", daemon=True).start()
    finally:
        threading.stack_size(previous_stack_bytes)
    return queue


def run_in_worker(function: Callable[[Monitor], T], progress: Progress = None) -> T:
    """Cancels `function` if a signal handler or `progress` raises an exception."""
    job = Job(function)
    display = ProgressDisplay(progress)
    queue = acquire_worker_queue()
    try:
        queue.put(job)
        while not job.wait_until_complete(POLL_INTERVAL_SECONDS):
            display.show_status(job.monitor.get_status())
    except BaseException:
        job.monitor.cancel()
        job.wait_until_complete(CANCELLATION_TIMEOUT_SECONDS)
        raise
    finally:
        display.clear_line()
    if job.error is not None:
        raise job.error
    for message in job.monitor.get_messages():
        issue_warning(message)
    return job.result


@atexit.register
def stop_running_jobs() -> None:
    """No native code may run while the process destroys its static objects."""
    for job in list(_running_jobs):
        job.monitor.cancel()
        job.wait_until_complete(threading.TIMEOUT_MAX)


# The child of a fork has none of the parent's threads.
os.register_at_fork(after_in_child=_idle_queues.clear)
os.register_at_fork(after_in_child=_running_jobs.clear)
