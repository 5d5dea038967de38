"""Threads, signals, progress and the floating-point state."""

import ctypes
import ctypes.util
import os
import platform
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import trilemma
from trilemma import _workers

TRUE_CLAIM = "claim bounded\n dist p\n reward r\n pool K\n show H(p, r, K) <= K"
REWARDS = np.linspace(0, 1, 3000)
# Each would run for many minutes.
LONG_CALLS = {
    "check": lambda **options: trilemma.check_claims(text=TRUE_CLAIM, trials=1e13, prove=False,
                                                     jobs=1, **options),
    "weights": lambda **options: trilemma.compute_weights(None, REWARDS, 64, 4000, **options),
    "run": lambda **options: trilemma.run_game(REWARDS, -REWARDS, 8, 8, rounds=10**6, **options),
    "simulate": lambda **options: trilemma.simulate_game([0, 1], [1, 0], 8, 8, batch=10**6,
                                                         replicates=10**6, jobs=1, **options),
}


def wait_until_workers_stop():
    for job in list(_workers._running_jobs):
        assert job.wait_until_complete(60)


@pytest.mark.parametrize("name", LONG_CALLS)
def test_sigint_from_a_python_thread_cancels_the_call(name):
    # A shell starts background commands with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can run only if the call releases the GIL.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        LONG_CALLS[name]()
    wait_until_workers_stop()
    assert trilemma.run_game([1, 0], [1, 0], 2, 2).limit.support == [0]


def test_progress_callback_receives_the_status_and_can_cancel():
    def raise_status(status):
        if status:
            raise LookupError(status)
    with pytest.raises(LookupError, match=r"bounded: \d+ trials"):
        LONG_CALLS["check"](progress=raise_status)
    wait_until_workers_stop()


@pytest.mark.parametrize("progress", [True, None])
def test_progress_line_needs_a_terminal_or_a_request(progress, capsys):
    LONG_CALLS["check"](time=1, progress=progress)
    assert ("\rtrilemma: " in capsys.readouterr().err) == bool(progress)


def test_concurrent_calls_are_independent():
    def get_support(winner):
        rewards = np.eye(8)[winner]
        return trilemma.run_game(rewards, rewards, 4, 4).limit.support
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(get_support, range(8))) == [[x] for x in range(8)]


def test_exit_during_a_call_is_clean(run_python):
    process = run_python("-c", f"""if True:
        import threading, trilemma
        is_running = threading.Event()
        options = dict(text={TRUE_CLAIM!r}, trials=1e13, prove=False, jobs=1,
                       progress=lambda status: is_running.set())
        threading.Thread(target=trilemma.check_claims, kwargs=options, daemon=True).start()
        is_running.wait()""")
    assert process.returncode == 0, process.stderr


def test_import_does_not_load_optional_packages(run_python):
    code = "import sys, trilemma; print({'pandas', 'pytest', 'IPython'} & set(sys.modules))"
    assert run_python("-c", code).stdout == "set()\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the test sets the register MXCSR")
@pytest.mark.parametrize("control_bits", [0x2000, 0x4000, 0x6000, 0x8040],
                         ids=["downward", "upward", "toward_zero", "flush_to_zero"])
def test_floating_point_state_is_neither_trusted_nor_changed(control_bits):
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    subnormal_masses = np.array([1e-44, 3e-44, 0], np.float32)
    subnormal_rewards = [5e-324, Fraction(0), 0]

    def read_environment():
        # The eighth word of glibc's fenv_t is MXCSR, whose lowest six bits are exception flags.
        environment = (ctypes.c_uint32 * 8)()
        libm.fegetenv(environment)
        return environment

    def compute_results():
        weights = trilemma.compute_weights(subnormal_masses, [0.1, 0.7, 2], 5)
        game = trilemma.run_game(subnormal_rewards, [0, 0, 0], 2, 2, limit=False)
        owner_optimal = game.to_frame("lo", observables=True).owner_optimal.to_numpy()
        rate = trilemma.run_game([0.1, 0.7], [0.3, 0.2], 3, 3).limit.rate
        return weights.lo.tobytes(), weights.hi.tobytes(), owner_optimal.tobytes(), rate

    expected = compute_results()
    original, changed = read_environment(), read_environment()
    changed[7] |= control_bits
    libm.fesetenv(changed)
    try:
        # A new thread inherits the state.
        _workers._idle_queues.clear()
        actual = compute_results()
        final = read_environment()
    finally:
        libm.fesetenv(original)
    assert actual == expected
    assert (final[0], final[7] >> 6) == (changed[0], changed[7] >> 6)
