"""Errors that the command line prints as a few plain lines, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BakeoffError(Exception):
    """The work could not be done, for the reason in the message."""

    exit_code = 1


class InputError(BakeoffError, ValueError):
    """The user's data, file or option is at fault."""

    exit_code = 2


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest known name; or nothing."""
    by_lower = {name.lower(): name for name in known}
    nearest = get_close_matches(wrong.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
