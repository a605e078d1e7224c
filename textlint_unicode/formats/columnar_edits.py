"""Applies edits to Arrow arrays. Everything but the changed strings keeps its buffers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..model import Edit
from .base import spliced
from .columnar import as_bytes, is_text, pa, pc


class _Change(NamedTuple):
    position: int
    route: tuple[int, ...]
    spans: list[Edit]


class Editor:
    """Takes the tables of a file in order, and edits that are sorted by row."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._values: Iterator[_Change] = (
            _Change(row, route, [edit[2:] for edit in group])
            for (row, route), group in groupby(edits, lambda edit: edit[:2])
        )
        self._next = next(self._values, None)
        self._first_row = 0
        self.applied = 0

    def edited(self, table: Any) -> Any:
        changes = []
        while self._next and self._next.position < self._first_row + table.num_rows:
            changes.append(self._next._replace(position=self._next.position - self._first_row))
            self.applied += len(self._next.spans)
            self._next = next(self._values, None)
        self._first_row += table.num_rows
        columns = table.columns
        for index, inside in _by_first_step(changes).items():
            columns[index] = _changed_chunks(columns[index], inside)
        return pa.Table.from_arrays(columns, schema=table.schema)


def _by_first_step(changes: list[_Change]) -> dict[int, list[_Change]]:
    groups = defaultdict(list)
    for change in changes:
        groups[change.route[0]].append(change._replace(route=change.route[1:]))
    return groups


def _changed_chunks(column: Any, changes: list[_Change]) -> Any:
    chunks, start = [], 0
    for chunk in column.chunks:
        inside = [c._replace(position=c.position - start) for c in changes if 0 <= c.position - start < len(chunk)]
        chunks.append(_changed(chunk, inside) if inside else chunk)
        start += len(chunk)
    return pa.chunked_array(chunks, column.type)


def _changed(array: Any, changes: list[_Change]) -> Any:
    kind = array.type
    if is_text(kind):
        return _changed_strings(array, changes)
    if isinstance(kind, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, _changed(array.storage, changes))
    if pa.types.is_dictionary(kind):
        # The entries change in place, which keeps the order of categories. Two may become one.
        entries = [change._replace(position=array.indices[change.position].as_py()) for change in changes]
        merged = _changed(array.dictionary, entries).dictionary_encode()
        indices = merged.indices.take(array.indices).cast(kind.index_type)
        return pa.DictionaryArray.from_arrays(indices, merged.dictionary, ordered=kind.ordered)
    if pa.types.is_struct(kind):
        children = [array.field(index) for index in range(kind.num_fields)]
        for index, inside in _by_first_step(changes).items():
            children[index] = _changed(children[index], inside)
        # Older releases of pyarrow abort if the entries of a map have a validity buffer.
        nulls = array.is_null() if array.null_count else None
        return pa.StructArray.from_arrays(children, fields=list(kind), mask=nulls)
    fixed_size = pa.types.is_fixed_size_list(kind)
    offsets = None if fixed_size else array.offsets.to_pylist()
    items = [
        _Change(
            (offsets[index] if offsets else (array.offset + index) * kind.list_size) + route[0],
            route[1:],
            spans,
        )
        for index, route, spans in changes
    ]
    buffers = array.buffers()[: 1 if fixed_size else 2]
    return pa.Array.from_buffers(
        kind, len(array), buffers, offset=array.offset, children=[_changed(array.values, items)]
    )


def _changed_strings(array: Any, changes: list[_Change]) -> Any:
    values = as_bytes(array)
    spans = {change.position: change.spans for change in changes}
    mask, replacements = [False] * len(array), []
    for index in sorted(spans):
        mask[index] = True
        text = values[index].as_py().decode("utf-8", "surrogateescape")
        replacements.append(spliced(text, spans[index]).encode("utf-8", "surrogateescape"))
    changed = pc.replace_with_mask(values, pa.array(mask), pa.array(replacements, pa.large_binary()))
    return changed.view(pa.large_string()).cast(array.type)
