"""Translates a claim on reals to Coq, and times the tactic `interval` in a running `coqtop`."""

import math
import subprocess
import threading
import time
from fractions import Fraction

from peers.scalar_claims import Call, Problem, Term

FUNCTIONS = {"abs": "Rabs", "exp": "exp", "log": "ln", "sqrt": "sqrt"}
PRELUDE = "Require Import Reals Interval.Tactic. Open Scope R_scope.\n"
STARTUP_TIMEOUT_SECONDS = 120
# Coq's own timeout applies first. After this much more time, the process is killed.
KILL_DELAY_SECONDS = 10


def format_term(term: Term) -> str:
    match term:
        case Fraction(numerator=numerator, denominator=denominator):
            return f"({numerator})" if denominator == 1 else f"({numerator} / {denominator})"
        case str():
            return f"var_{term}"
        case Call("^", (base, Fraction(denominator=1) as exponent)) if exponent >= 0:
            return f"({format_term(base)} ^ {exponent})"
        case Call("^", (base, Fraction(denominator=1) as exponent)):
            return f"(/ {format_term(base)} ^ {-exponent})"
        case Call("^", (base, exponent)):
            return f"(Rpower {format_term(base)} {format_term(exponent)})"
        case Call("-", (Fraction(numerator=0), right)):
            return f"(- {format_term(right)})"
        case Call("*", (left, right)) if left == right:
            return f"({format_term(left)} ^ 2)"
        case Call("min" | "max" as extremum, (left, right)):
            a, b = format_term(left), format_term(right)
            return f"(({a} + {b} {'-' if extremum == 'min' else '+'} Rabs ({a} - {b})) / 2)"
        case Call(name, (argument,)):
            return f"({FUNCTIONS[name]} {format_term(argument)})"
        case Call(name, (left, right)):
            symbol = {"==": "=", "!=": "<>"}.get(name, name)
            return f"({format_term(left)} {symbol} {format_term(right)})"
    raise ValueError(f"unsupported term {term}")


def is_constant(term: Term) -> bool:
    if isinstance(term, Call):
        return all(map(is_constant, term.arguments))
    return isinstance(term, Fraction)


def format_conclusion(comparison: Call) -> str:
    """`interval` needs one constant side."""
    if any(map(is_constant, comparison.arguments)):
        return format_term(comparison)
    return format_term(Call(comparison.name, (Call("-", comparison.arguments), Fraction(0))))


def format_statement(problem: Problem) -> str:
    variables = " ".join(map(format_term, problem.variables))
    hypotheses = "".join(f"{format_term(hypothesis)} -> " for hypothesis in problem.hypotheses)
    conclusion = " /\\ ".join(map(format_conclusion, problem.conclusions))
    return f"forall {variables} : R, {hypotheses}{conclusion}"


def list_tactics(problem: Problem) -> list[str]:
    """Without `i_prec`, the tactic computes with hardware floats, which is its fastest mode."""
    variables = list(map(format_term, problem.variables))
    bisection = ", ".join(f"i_bisect {variable}" for variable in variables)
    bisection += f", i_depth {30 * len(variables)}"
    options = [f"{bisection}, i_autodiff {variables[0]}", bisection]
    options.insert(0 if len(variables) == 1 else 2, f"{bisection}, i_taylor {variables[0]}")
    if len(variables) == 1:
        options.append(f"{bisection}, i_taylor {variables[0]}, i_prec 90")
    return ["interval", *(f"interval with ({option})" for option in options)]


class CoqSession:
    """One `coqtop` with the library loaded, so that no timing includes the start-up."""

    def __init__(self) -> None:
        self.lemma_count = 0
        self.start_process()

    def start_process(self) -> None:
        start = time.perf_counter()
        self.process = subprocess.Popen(
            ["coqtop", "-q"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        output = self.run_commands(PRELUDE, STARTUP_TIMEOUT_SECONDS)
        if "Error" in output:
            raise RuntimeError(f"coqtop cannot load the Interval library: {output}")
        self.startup_seconds = time.perf_counter() - start

    def stop_process(self) -> None:
        self.process.kill()
        self.process.wait()

    def run_commands(self, commands: str, timeout_seconds: float) -> str:
        """Returns the output. `coqtop` continues after an error, so the marker always follows."""
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(timeout_seconds, self.process.kill)
        watchdog.start()
        self.process.stdin.write(f"{commands}\nLocate end_of_output.\n")
        self.process.stdin.flush()
        lines = []
        for line in self.process.stdout:
            if "end_of_output" in line:
                break
            lines.append(line)
        else:
            self.process.wait()
        watchdog.cancel()
        return "".join(lines)

    def time_proof(self, problem: Problem, tactic: str, timeout_seconds: float) -> float | None:
        """The seconds for the tactic and `Qed`, or None without a proof."""
        if self.process.poll() is not None:
            self.start_process()
        self.lemma_count += 1
        name = f"lemma_{self.lemma_count}"
        output = self.run_commands(f"Lemma {name} : {format_statement(problem)}.", 60)
        if "Error" in output:
            raise RuntimeError(f"Coq rejects the statement of {problem.name}: {output}")
        splits = "repeat match goal with |- _ /\\ _ => split end"
        proof = f"Timeout {math.ceil(timeout_seconds)} (intros; {splits}; {tactic}). Qed."
        start = time.perf_counter()
        output = self.run_commands(proof, 2 * timeout_seconds + KILL_DELAY_SECONDS)
        seconds = time.perf_counter() - start
        if self.process.poll() is not None:
            return None
        if "Error" in output:
            self.run_commands("Abort.", 60)
            return None
        return seconds
