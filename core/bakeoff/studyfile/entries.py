"""From a study file's `classifiers` to the `Variant`s that they describe."""

from typing import Any

from bakeoff.contract.registry import installed
from bakeoff.contract.space import Choice, Dimension, Float, Int, with_defaults
from bakeoff.contract.task import Feature, Task
from bakeoff.errors import InputError, did_you_mean
from bakeoff.search.config import steps_of
from bakeoff.search.lineup import Family, Variant, resolve
from bakeoff.studyfile.schema import Entry, Range, Study
from bakeoff.studyfile.writing import NONE

PROBE = Task(rows=100, classes=2, columns=(Feature("x"),))


def classifiers_of(study: Study) -> list[str | Variant] | None:
    entries, chains = study.classifiers, study.preprocessors
    if len(chains) > 1 and all(len(steps_of(chain)) == 1 for chain in chains):
        raise InputError(
            f'To apply these preprocessors in turn, write preprocessors = "{"+".join(chains)}".\n'
            "To let the search choose one of them, put the list in a [[classifiers]] section."
        )
    if entries is None and study.preprocessors:
        usable = (c.name for c in installed().classifiers.values() if not c.unavailable())
        entries = [Entry(classifier=name) for name in usable]
    return None if entries is None else [_variant(entry, study) for entry in entries]


def _variant(entry: Entry, study: Study) -> str | Variant:
    if entry.model_fields_set == {"classifier"} and not study.preprocessors:
        return entry.classifier
    label, classifier = (
        entry.label or entry.classifier,
        installed().classifiers.get(entry.classifier),
    )
    own = classifier.space if classifier else {}
    space = {}
    for name, given in entry.space.items():
        try:
            space[name] = _dimension(given, own.get(name))
        except ValueError as error:
            raise InputError(f"{label}, {name}: {error}.") from None
    variant = Variant(
        entry.classifier,
        entry.label,
        params=_with_none(_flat(entry.params)),
        space=space,
        preprocessors=entry.preprocessors or study.preprocessors,
        tune=entry.tune,
    )
    if classifier and not classifier.unavailable():
        _check_names(resolve(variant))
    return variant


def _dimension(given: Range, replaced: Dimension | None) -> Dimension:
    default, when = _with_none(given.default), _with_none(given.when)
    if given.options is not None:
        first = default if "default" in given.model_fields_set else ...
        return Choice(_with_none(given.options), first, when=when)
    assert given.low is not None and given.high is not None
    # `low = 1, high = 100` is as natural a way to write a range of reals.
    whole = type(given.low) is type(given.high) is int and not isinstance(replaced, Float)
    kind = Int if given.type == "int" or (whole and given.type is None) else Float
    return kind(given.low, given.high, default, log=given.log, when=when)


def _check_names(family: Family) -> None:
    variant = family.variant
    plain = resolve(Variant(family.classifier.name, preprocessors=variant.preprocessors))
    known = {name for chain in plain.chains for name in plain.space(chain)}
    for name in sorted({*variant.params, *variant.space} - known):
        if not _takes(family, name):
            hint = did_you_mean(name, known)
            raise InputError(f"{family.label} has no parameter {name!r}.{hint}")
    for name, dimension in variant.space.items():
        for other in dimension.when.keys() - {*known, *variant.params, *variant.space}:
            hint = did_you_mean(other, known)
            raise InputError(f"{family.label}, {name}: `when` names no parameter: {other!r}.{hint}")


def _takes(family: Family, name: str) -> bool:
    """A parameter that no space has may still be one that the estimator or transformer takes."""
    step, _, own = name.rpartition(".")
    plugin = installed().find("preprocessor", step) if step else family.classifier
    given = {own: family.defaults().params.get(name)}
    try:
        plugin.build(with_defaults(plugin.space, given), PROBE)
    except Exception as error:
        return own in plugin.space or not (isinstance(error, TypeError) and repr(own) in str(error))
    return True


def _flat(params: dict[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `step.parameter` as a table within a table."""
    flat: dict[str, Any] = {}
    for name, value in params.items():
        if isinstance(value, dict) and value != NONE and name in installed().preprocessors:
            flat |= {f"{name}.{inner}": each for inner, each in value.items()}
        else:
            flat[name] = value
    return flat


def _with_none(value: Any) -> Any:
    if isinstance(value, dict):
        return None if value == NONE else {key: _with_none(each) for key, each in value.items()}
    return [_with_none(each) for each in value] if isinstance(value, list) else value
