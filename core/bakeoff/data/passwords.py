"""Keeps the secrets in a URL out of records, reports and errors."""

import re
from urllib.parse import unquote

MASK = "***"

# People do not escape their passwords, so one runs to the last @, whatever else it holds.
_SECRETS = (
    re.compile(r":/+[^:/]*:(.+)@", re.DOTALL),
    re.compile(r"^https?://([^:/]+)@", re.IGNORECASE),
    re.compile(
        r"[?&;][\w.-]*(?:pass|pwd|secret|token|key|sig|credential|auth|odbc_connect)[\w.-]*=([^&]+)",
        re.IGNORECASE,
    ),
)


def masked(url: str) -> str:
    """The URL with its password and the values of its secret parameters replaced."""
    pieces, shown_from = [], 0
    for start, end in sorted(match.span(1) for match in _find(url)):
        if start > shown_from:
            pieces += [url[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return "".join(pieces) + url[shown_from:]


def scrubbed(message: str, url: str) -> str:
    """The message without the URL's secrets, even as a driver has decoded or split them."""
    whole = {spelling for match in _find(url) for spelling in (match[1], unquote(match[1]))}
    parts = {part for secret in whole for part in re.split(r"[@:/?#;=]", secret) if len(part) > 2}
    message = message.replace(url, masked(url))
    for secret in sorted(whole | parts, key=len, reverse=True):
        # A very short password would otherwise be found inside ordinary words.
        pattern = re.escape(secret) if len(secret) > 3 else rf"(?<!\w){re.escape(secret)}(?!\w)"
        message = re.sub(pattern, MASK, message)
    return message


def _find(url: str) -> list[re.Match[str]]:
    return [match for pattern in _SECRETS for match in pattern.finditer(url)]
