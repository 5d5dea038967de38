"""The calls on claims and certificates."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import TypeAlias

from trilemma._calls import Call
from trilemma._claim_results import CheckResults, ConstantBracket, Evaluation, Verification
from trilemma._errors import InputError
from trilemma._inputs import (Arguments, FilePath, Values, convert_game, encode_path, encode_text,
                              format_value, make_arguments, make_output_arguments)
from trilemma._progress import Progress
from trilemma._records import ResultContext
from trilemma._shards import run_campaign
from trilemma._values import Certificate

ClaimSources: TypeAlias = FilePath | Iterable[FilePath]
# A certificate's JSON text, or the path of its file.
CertificateSource: TypeAlias = Certificate | FilePath | None

TEXT_NAME = b"<text>"
CERTIFICATE_NAME = b"certificate"


def list_entries(value: object) -> list[object]:
    """`value` is None, one entry, or an iterable of entries."""
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return list(value)
    return [] if value is None else [value]


def make_search_call(command: str, arguments: Arguments, source: ClaimSources | None,
                     text: str | None, claim: str | Iterable[str] | None,
                     assignments: Mapping[str, object] | None,
                     game_values: tuple[Values, Values, Values]) -> Call:
    names = [encode_path(entry, "source") for entry in list_entries(source)]
    patterns = [encode_text(entry, "claim") for entry in list_entries(claim)]
    if (source is not None and not names) or (claim is not None and not patterns):
        raise InputError("source and claim must not be empty lists")
    if any(b"\n" in name for name in names):
        raise InputError("source names a file or a library; give the claims themselves as text=...")
    if assignments is not None and not isinstance(assignments, Mapping):
        raise InputError(f"assignments must map names to values, but is {assignments!r:.40}")
    texts = {} if text is None else {TEXT_NAME: encode_text(text, "text")}
    settings = [f"{name}={format_value(value)}" for name, value in (assignments or {}).items()]
    has_game = any(values is not None for values in game_values)
    return Call(command,
                {**arguments, "CLAIMS": [*names, *texts], "--claim": patterns, "--set": settings},
                texts, convert_game(*game_values)[0] if has_game else None)


def check_claims(source: ClaimSources | None = None, *, text: str | None = None,
                 claim: str | Iterable[str] | None = None, seed: int | None = None,
                 trials: float | None = None, prove: bool | None = None,
                 assignments: Mapping[str, object] | None = None,
                 r_O: Values = None, r_P: Values = None, p0: Values = None,
                 executor: Executor | None = None, shards: int | None = None,
                 output_directory: FilePath | None = None, force: bool = False,
                 time: float | None = None, jobs: int | None = None,
                 progress: Progress = None) -> CheckResults:
    """Searches claims for counterexamples and proofs, as `trilemma check` does.

    source: claim files or libraries. Without it and `text`, the library alignment-game.
    text: claims in a string.
    claim: globs that select claims by name.
    prove: True raises the budget of the provers, and False turns them off.
    assignments: pins variables to numbers, lists or expressions.
    r_O, r_P, p0: pin the claims to a game.
    executor, shards: runs that many shards (default 4) on the executor, and merges them.
    output_directory: saves the certificates there.
    time: the timeout for each claim, in seconds.
    """
    arguments = make_arguments({"--seed": seed, "--trials": trials, "--time": time, "--jobs": jobs,
                                "--prove": bool(prove),
                                "--no-prove": prove is not None and not prove})
    call = make_search_call("check", arguments, source, text, claim, assignments, (r_O, r_P, p0))
    output_arguments = make_output_arguments(output_directory, force)
    if executor is not None:
        return CheckResults(run_campaign(call, executor, shards, output_arguments, progress))
    if shards is not None:
        raise InputError("shards needs an executor")
    call.arguments.update(output_arguments)
    return CheckResults(call.run_command(progress))


def tighten_constant(source: FilePath | None = None, constant: str | None = None, *,
                     text: str | None = None, claim: str | None = None, seed: int | None = None,
                     trials: float | None = None, prove: bool = True,
                     assignments: Mapping[str, object] | None = None,
                     r_O: Values = None, r_P: Values = None, p0: Values = None,
                     output_directory: FilePath | None = None, force: bool = False,
                     time: float | None = None, jobs: int | None = None,
                     progress: Progress = None) -> ConstantBracket:
    """Brackets the sharpest value of the `real` variable `constant`, as `trilemma tighten` does.

    The other parameters are those of `check_claims`, and must select one claim.
    """
    if constant is None:
        raise InputError("--constant is required")
    arguments = make_arguments({"--constant": constant, "--seed": seed, "--trials": trials,
                                "--time": time, "--jobs": jobs, "--no-prove": not prove})
    arguments.update(make_output_arguments(output_directory, force))
    call = make_search_call("tighten", arguments, source, text, claim, assignments, (r_O, r_P, p0))
    return ConstantBracket(call.run_command(progress))


def make_certificate_call(command: str, certificate: CertificateSource, time: float | None) -> Call:
    if certificate is None:
        raise InputError("certificate is None: only the verdicts refuted, undefined and proved "
                         "have one")
    arguments = make_arguments({"--time": time})
    if isinstance(certificate, str) and certificate.lstrip().startswith("{"):
        return Call(command, {**arguments, "CERTIFICATE": [CERTIFICATE_NAME]},
                    {CERTIFICATE_NAME: encode_text(certificate, "certificate")})
    path = encode_path(certificate, "certificate")
    if not os.path.exists(path):
        raise InputError(f"{certificate}: no such file or directory")
    return Call(command, {**arguments, "CERTIFICATE": [path]})


def verify_certificate(certificate: CertificateSource, *, time: float | None = None,
                       progress: Progress = None) -> Verification:
    """Checks a certificate, given as its text or its path. Raises RejectedError if that fails."""
    output = make_certificate_call("verify", certificate, time).run_command(progress)
    return Verification(ResultContext(output), output.parse_json()["certificates"][0])


def evaluate_expression(certificate: CertificateSource, expression: str, *,
                        time: float | None = None, progress: Progress = None) -> Evaluation:
    """Evaluates an expression over the claim's names at a certificate's witness."""
    call = make_certificate_call("eval", certificate, time)
    call.arguments["EXPR"] = [encode_text(expression, "expression")]
    return Evaluation(call.run_command(progress))


def export_coq(certificate: CertificateSource, *, time: float | None = None,
               progress: Progress = None) -> str:
    """Translates a certificate to the text of a self-contained file for coqc."""
    call = make_certificate_call("export", certificate, time)
    return call.run_command(progress).render_text("text")
