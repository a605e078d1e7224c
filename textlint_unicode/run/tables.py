"""Checks and fixes an Arrow table in memory, for the batch functions."""

from collections.abc import Iterator
from typing import Any

from ..engine import MOST_ROUNDS, Engine
from ..formats.columnar import Batch, pa
from ..formats.columnar_edits import Editor
from ..model import Context, Finding
from .strings import edits_of
from .twins import confirmed_in


def table_findings(table: Any, engine: Engine, context: Context) -> Iterator[Finding]:
    """A twin counts within its own value, so that the result does not depend on the batches."""
    table, row = as_table(table), 0
    for batch in table.to_batches():
        for value in Batch(batch, table.schema, row, context._replace(dataset_value=True), engine).segments():
            for found in confirmed_in(value.text, list(engine.findings(value, "<batch>"))):
                yield found._replace(record=row + (value.record or 0))
        row += batch.num_rows


def fixed_table(table: Any, engine: Engine, context: Context, unsafe: bool) -> Any:
    fixed = as_table(table)
    for _ in range(MOST_ROUNDS):
        editor = Editor(edits_of(table_findings(fixed, engine, context), unsafe))
        fixed = editor.edited(fixed)
        if not editor.applied:
            break
    return fixed


def as_table(table: Any) -> Any:
    if not isinstance(table, pa.Table | pa.RecordBatch):
        raise TypeError(f"expected a list of strings or an Arrow table, not {type(table).__name__}")
    return pa.table(table)
