"""What a column's name suggests. A name only tips the balance where the values leave doubt."""

import re
from typing import Literal

Hint = Literal["person", "identifier", "ordinary"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PEOPLE = _set(
    """patient subject participant person customer cust client user member student employee
    respondent speaker author writer household family account donor animal player driver"""
)
_IDS = _set("id ids uid uuid guid pid mrn ssn identifier hash md5 sha1 sha256 rowid idx")
_SERIALS = _set("no nr num number key ref code serial name #")
_ROW_NAMES = _set("index row rowname rownames rownum record obs sno #")
_ORDINARY = _set(
    """zip zipcode postcode postal plz city town county state country region district area
    neighborhood neighbourhood category type group brand model product department occupation job
    price amount cost income salary revenue sales balance value total sum count population size
    weight height length distance duration age year day hour time timestamp date epoch score rank
    rating views volume bytes mileage fare fee"""
)


def hint(name: str) -> Hint | None:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#|[^\W\d_]+", name)]
    if not words:
        return None
    if is_row_name(name):
        return "identifier"
    last = words[-1]
    marked = last in _IDS or words[0] in ("id", "uuid") or (len(words) > 1 and last in _SERIALS)
    fused = last.endswith("id") and last[:-2] in _PEOPLE
    if fused or _PEOPLE.issuperset(words) or (marked and _PEOPLE.intersection(words[-2:])):
        return "ordinary" if last not in _IDS and _ORDINARY.intersection(words) else "person"
    if _ORDINARY.intersection(words):
        return "ordinary"
    return "identifier" if marked or last in ("key", "ref", "serial", "no") else None


def says_id(name: str) -> bool:
    """Whether the name ends in ID or the like, whatever it identifies."""
    return bool(re.search(r"(?:^|[\W_])(?i:id|uuid|key)$|[a-z](?:Id|ID)$", name))


def is_row_name(name: str) -> bool:
    """Whether it is what pandas, R or a spreadsheet calls the row numbers."""
    generated = r"unnamed: ?\d+(\.\d+)?|column 1|level_0|__index_level_\d+__|\.\.\.1"
    return name.lower() in _ROW_NAMES or bool(re.fullmatch(generated, name.lower()))
