"""The turns of phrase that notes about a table share."""

from collections.abc import Iterable, Sequence

from bakeoff.data.cells import Remark


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: object) -> str:
    text = str(text)
    return repr(text if len(text) <= 80 else text[:77] + "...")


def listed(names: Iterable[object], most: int = 8) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def at_most(notes: Sequence[str], most: int = 12) -> list[str]:
    """A wide table must not bury the user in notes."""
    if len(notes) <= most + 1:
        return list(notes)
    return [*notes[:most], f"There are {len(notes) - most:,} more notes like these."]


def remark(name: str, kind: str, what: Remark, cells: int, example: str) -> str:
    start = f"{name!r} has {count(cells, 'cell')}, such as {quoted(example)},"
    option = "--date-format" if kind == "date" else "--decimal"
    return {
        "odd": f"{start} with no {kind}; read as blank.",
        "infinite": f"{start} with no finite value; read as blank.",
        "bound": f"{start} with only a limit; read as that limit.",
        "unseen": f"{start} with a value that training never saw; read as blank.",
        "contrary": f"{start} against the column's usual way of writing a {kind}. A cell that "
        f"can be read in two ways is read the usual way; {option} changes that.",
    }[what]
