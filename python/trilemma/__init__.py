"""Checks the mathematics of self-consuming generative models.

The guide is docs/guide/python.md in the source distribution.
"""

import sys as _sys

from trilemma._claim_results import (CheckResults, ClaimResult, ConclusionResult, ConstantBracket,
                                     Evaluation, Verification)
from trilemma._claims import (check_claims, evaluate_expression, export_coq, tighten_constant,
                              verify_certificate)
from trilemma._comparison import Discrepancy, compare_curation, compare_weights
from trilemma._errors import BudgetError, InputError, RejectedError, TrilemmaWarning
from trilemma._game_results import Audit, Enclosures, GameRun, Limit, Simulation, Weights
from trilemma._games import audit_game, compute_weights, run_game, simulate_game
from trilemma._magic import load_ipython_extension
from trilemma._native import version as __version__
from trilemma._records import Record
from trilemma._values import Certificate, Enclosure, ExactArray, Expression, Verdict

__all__ = [
    "Audit", "BudgetError", "Certificate", "CheckResults", "ClaimResult", "ConclusionResult",
    "ConstantBracket", "Discrepancy", "Enclosure", "Enclosures", "Evaluation", "ExactArray",
    "Expression", "GameRun", "InputError", "Limit", "Record", "RejectedError", "Simulation",
    "TrilemmaWarning", "Verdict", "Verification", "Weights", "__version__", "audit_game",
    "check_claims", "compare_curation", "compare_weights", "compute_weights",
    "evaluate_expression", "export_coq", "load_ipython_extension", "run_game", "simulate_game",
    "tighten_constant", "verify_certificate",
]

if "IPython" in _sys.modules and (_shell := _sys.modules["IPython"].get_ipython()) is not None:
    load_ipython_extension(_shell)
