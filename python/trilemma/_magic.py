"""The cell magic %%trilemma."""

import argparse
import shlex
from typing import Any, NoReturn

from trilemma._claim_results import CheckResults
from trilemma._claims import check_claims
from trilemma._errors import InputError


class MagicParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\n{self.format_usage()}")


def parse_magic_line(line: str) -> dict[str, Any]:
    parser = MagicParser("%%trilemma", add_help=False)
    parser.add_argument("variable", nargs="?")
    for option in ("--seed", "--trials", "--time", "--jobs"):
        parser.add_argument(option)
    parser.add_argument("--claim", action="append")
    parser.add_argument("--prove", action=argparse.BooleanOptionalAction)
    return vars(parser.parse_args(shlex.split(line)))


def load_ipython_extension(shell: Any) -> None:
    """Registers %%trilemma. Importing the package in IPython calls this, as does %load_ext."""
    from IPython.core.error import UsageError

    def check_cell(line: str, cell: str) -> CheckResults:
        """Checks the claims in the cell, and also assigns the results to `variable`, if given.

        %%trilemma [variable] [--seed N] [--trials N] [--time SECONDS] [--jobs N] [--claim GLOB]
                   [--prove | --no-prove]
        """
        try:
            options = parse_magic_line(line)
            variable = options.pop("variable")
            # The newline stands for the magic's line, so that errors give the cell's line numbers.
            results = check_claims(text="\n" + cell, **options)
        except InputError as error:
            # IPython prints this class without a traceback.
            raise UsageError(str(error)) from None
        if variable is not None:
            shell.user_ns[variable] = results
        return results

    shell.register_magic_function(check_cell, "cell", "trilemma")
