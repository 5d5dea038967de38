import os
import signal
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import pytest

import trilemma
from trilemma import _workers

TRUE_CLAIM = "claim bounded\n dist p\n reward r\n pool K\n show H(p, r, K) <= K"


def get_verdicts(results):
    return {name: result.verdict for name, result in results.items()}


class FailingExecutor(ThreadPoolExecutor):
    """Fails the submissions whose ordinal, from 1, meets `should_fail`."""

    def __init__(self, should_fail):
        super().__init__(1)
        self.should_fail = should_fail
        self.submission_count = 0

    def submit(self, function, *arguments):
        self.submission_count += 1
        if not self.should_fail(self.submission_count):
            return super().submit(function, *arguments)
        future = Future()
        future.set_exception(ConnectionError("the worker is gone"))
        return future


@pytest.mark.parametrize("executor_class", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_verdicts_equal_those_of_one_process(executor_class, claims_path, results):
    with executor_class(2) as executor:
        merged = trilemma.check_claims(claims_path, trials=2000, executor=executor, shards=3)
    assert get_verdicts(merged) == get_verdicts(results) and merged.met
    assert merged.shards.count == 3 and list(Path().iterdir()) == []
    assert trilemma.verify_certificate(merged["mean_rises"].certificate).verdict == "proved"


def test_merged_certificates_are_saved_on_request(claims_path):
    with ThreadPoolExecutor(1) as executor:
        trilemma.check_claims(claims_path, claim="pinned", trials=1, executor=executor,
                              output_directory="out")
    assert trilemma.verify_certificate("out/pinned.json").verdict == "refuted"


def test_failed_shard_is_submitted_again():
    with FailingExecutor(lambda ordinal: ordinal <= 3) as executor:
        merged = trilemma.check_claims(text=TRUE_CLAIM, trials=2000, prove=False, executor=executor)
    assert (merged["bounded"].verdict, merged["bounded"].trials) == ("passed", 2000)


def test_missing_shard_is_never_a_pass():
    with FailingExecutor(lambda ordinal: ordinal > 1) as executor:
        with pytest.warns(trilemma.TrilemmaWarning):
            merged = trilemma.check_claims(text=TRUE_CLAIM, trials=2000, prove=False,
                                           executor=executor, shards=2)
        assert merged["bounded"].verdict == "undecided" and not merged.met
        with pytest.raises(ConnectionError):
            trilemma.check_claims(text=TRUE_CLAIM, executor=executor)


def test_input_error_of_a_worker_is_raised():
    with ProcessPoolExecutor(1) as executor:
        with pytest.raises(trilemma.InputError, match="<text>:2"):
            trilemma.check_claims(text="claim c\n show x > 0", executor=executor)


def test_interrupt_stops_the_shards_of_a_thread_pool():
    def interrupt_running_shard(status):
        if _workers._running_jobs:
            raise KeyboardInterrupt
    # Leaving the block waits for the shards, which would run for days.
    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyboardInterrupt):
        trilemma.check_claims(text=TRUE_CLAIM, trials=1e13, prove=False, jobs=1, executor=executor,
                              progress=interrupt_running_shard)


def test_dask_cluster_survives_a_killed_worker(claims_path):
    options = {"text": TRUE_CLAIM, "trials": 12_000, "prove": False, "jobs": 1}
    expected = trilemma.check_claims(claims_path, **options)
    killed_process_ids = []
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1",
                                       dashboard_address="127.0.0.1:0", local_directory="dask",
                                       scheduler_kwargs={"dashboard": False})
    with cluster, distributed.Client(cluster) as client:
        process_ids = client.run(os.getpid)

        def kill_busy_worker(status):
            for address, tasks in client.processing().items():
                if tasks and not killed_process_ids:
                    killed_process_ids.append(process_ids[address])
                    os.kill(process_ids[address], signal.SIGKILL)

        merged = trilemma.check_claims(claims_path, executor=client.get_executor(), shards=6,
                                       progress=kill_busy_worker, **options)
    assert len(killed_process_ids) == 1 and merged.shards.missing == []
    assert get_verdicts(merged) == get_verdicts(expected)
    assert (merged["bounded"].verdict, merged["bounded"].trials) == ("passed", 12_000)
