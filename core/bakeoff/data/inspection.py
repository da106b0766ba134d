"""What was decided about a table, and why. It needs no target, so that it can help to find one."""

from typing import Any

from bakeoff.data.columns import choose_columns, type_table
from bakeoff.data.dataset import prepare_table, read
from bakeoff.data.options import Conventions, DataOptions
from bakeoff.data.roles import assign_roles, no_target


def inspect(source: Any, options: DataOptions) -> dict[str, Any]:
    table = read(source, options)
    roles = assign_roles(table, options, labelled_apart=False)
    if roles.target is None:
        typed = type_table(table, roles, Conventions.among(options.reading))
        chosen = choose_columns(typed, roles, None, options.audit)
        columns, rows, group, classes = chosen.columns, len(table.frame), chosen.group, {}
        advice = " ".join(str(no_target(table.frame)).splitlines())
        findings, notes = [], [*table.notes, *chosen.notes, advice]
    else:
        dataset = prepare_table(table, source, options)
        columns, rows, group = dataset.schema.columns, len(dataset.rows), dataset.schema.group
        classes, findings, notes = dataset.class_counts, list(dataset.findings), list(dataset.notes)
    return {
        "rows": rows,
        "target": roles.target,
        "columns": [column.describe() for column in columns],
        "classes": classes,
        "group": group,
        "findings": findings,
        "warnings": findings + notes,
    }
