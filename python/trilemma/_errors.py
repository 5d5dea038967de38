"""The package's exceptions and warnings."""

import inspect
import warnings


class InputError(ValueError):
    """Invalid input. The message is that of the command line, and names options as it does."""

    __module__ = "trilemma"


class RejectedError(InputError):
    """The checker did not accept a certificate."""

    __module__ = "trilemma"


class BudgetError(RuntimeError):
    """A limit on time, work or memory was reached before there was any result."""

    __module__ = "trilemma"


class TrilemmaWarning(UserWarning):
    """A note on how the input was interpreted, or the reason why a result is incomplete."""

    __module__ = "trilemma"


def issue_warning(message: str) -> None:
    """Attributes the warning to the first caller outside the package."""
    frame, stack_level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, stack_level = frame.f_back, stack_level + 1
    warnings.warn(message.strip(), TrilemmaWarning, stacklevel=stack_level)
