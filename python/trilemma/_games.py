"""The calls on games. Each takes the options of its command as keyword arguments."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Literal

from trilemma._calls import Call, Output
from trilemma._errors import BudgetError, InputError
from trilemma._game_results import Audit, GameRun, Simulation, Weights
from trilemma._inputs import (Arguments, FilePath, GameColumns, PoolSize, Values, convert_columns,
                              convert_game, format_option, format_value, make_arguments,
                              make_output_arguments)
from trilemma._native import Monitor, compute_weight_bounds
from trilemma._progress import Progress
from trilemma._records import ResultContext
from trilemma._workers import run_in_worker

# Passing a small input to a worker takes longer than computing its weights usually does. The first
# attempt is therefore on the calling thread, with a timeout that bounds the delay of Ctrl-C.
MAX_INLINE_BYTES = 8 << 16
INLINE_TIMEOUT_SECONDS = 0.02
INLINE_MONITOR = Monitor()


def compute_weights(p: Values, r: Values, K: PoolSize, bits: int = 40, *,
                    time: float | None = None, progress: Progress = None) -> Weights:
    """Encloses the Bradley-Terry weight H(p, r, K) at each state, to a relative width of 2^-bits.

    The masses `p` need not sum to 1, and are equal if `p` is None.
    """
    (masses, reward), labels = convert_columns({"p": p, "r": r})
    if reward is None:
        raise InputError("r is required")
    game: GameColumns = reward, None, masses, []
    arguments = make_arguments({"-K": K, "--bits": bits, "--time": time})
    if time is None and isinstance(reward[1], bytes) and len(reward[1]) <= MAX_INLINE_BYTES:
        try:
            endpoints = compute_weight_bounds(arguments, game, INLINE_TIMEOUT_SECONDS,
                                              INLINE_MONITOR)
            return Weights(endpoints, labels, arguments, game)
        except BudgetError:
            pass
    endpoints = run_in_worker(partial(compute_weight_bounds, arguments, game, None), progress)
    return Weights(endpoints, labels, arguments, game)


def run_game_command(command: str, game_values: tuple[Values, Values, Values], arguments: Arguments,
                     output_arguments: Arguments, progress: Progress) -> tuple[ResultContext, Call]:
    """Also returns the same call without `output_arguments`, which is safe to repeat."""
    game, labels = convert_game(*game_values)
    call = Call(command, arguments, {}, game)
    native = Call(command, {**arguments, **output_arguments}, {}, game).run_native(progress)
    return ResultContext(Output(native, page_call=call), labels, is_game=True), call


def run_game(r_O: Values, r_P: Values, K: PoolSize, M: PoolSize, *, p0: Values = None,
             rounds: int | None = None, bits: int | None = None, limit: bool = True,
             output_directory: FilePath | None = None, force: bool = False,
             time: float | None = None, jobs: int | None = None,
             progress: Progress = None) -> GameRun:
    """Certifies the loop p -> curate(curate(p, r_O, K), r_P, M), as `trilemma run` does.

    p0: the initial masses, which are equal by default.
    limit: whether to search for the limit.
    output_directory: has the checker prove the limit, and saves the certificate there.
    """
    arguments = make_arguments({"-K": K, "-M": M, "--rounds": rounds, "--bits": bits,
                                "--no-limit": not limit, "--time": time, "--jobs": jobs})
    return GameRun(*run_game_command("run", (r_O, r_P, p0), arguments,
                                     make_output_arguments(output_directory, force), progress))


def format_sweep(sweep: str | Mapping[str, Iterable[object]]) -> str:
    if isinstance(sweep, str):
        return sweep
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise InputError(f"sweep must map one of K, M and delta to its values, but is {sweep!r}")
    [(name, values)] = sweep.items()
    return f"{name}=" + ",".join(map(format_value if name == "delta" else format_option, values))


def audit_game(r_O: Values, r_P: Values, K: PoolSize | None = None, M: PoolSize | None = None, *,
               p0: Values = None, delta: object = None,
               sweep: str | Mapping[str, Iterable[object]] | None = None, bits: int | None = None,
               time: float | None = None, jobs: int | None = None,
               progress: Progress = None) -> Audit:
    """Compares the paper's constants with the true ones, as `trilemma audit` does.

    delta: a number, or an expression such as "Delta_O/10".
    sweep: the values of one parameter, such as {"K": [2, 4, 8]} or "K=2..8,inf".
    """
    arguments = make_arguments({"-K": K, "-M": M, "--bits": bits, "--time": time, "--jobs": jobs,
                                "--delta": None if delta is None else format_value(delta),
                                "--sweep": None if sweep is None else format_sweep(sweep)})
    return Audit(run_game_command("audit", (r_O, r_P, p0), arguments, {}, progress)[0])


def simulate_game(r_O: Values, r_P: Values, K: PoolSize, M: PoolSize, *, p0: Values = None,
                  rounds: int | None = None, batch: int | None = None,
                  first_size: int | None = None,
                  dataset: Literal["replace", "accumulate"] = "replace",
                  replicates: int | None = None, seed: int | None = None, top: int | None = None,
                  bits: int | None = None, time: float | None = None, jobs: int | None = None,
                  progress: Progress = None) -> Simulation:
    """Samples the loop with finite batches, as `trilemma simulate` does."""
    arguments = make_arguments({"-K": K, "-M": M, "--rounds": rounds, "--batch": batch,
                                "--first-size": first_size, "--dataset": dataset,
                                "--replicates": replicates, "--seed": seed, "--top": top,
                                "--bits": bits, "--time": time, "--jobs": jobs})
    return Simulation(run_game_command("simulate", (r_O, r_P, p0), arguments, {}, progress)[0])
