"""Parquet. A piece is a run of row groups."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import IO, Any

from ..model import Context, Edit, Error, Source, optional
from . import storage
from .base import Piece
from .columnar import Columnar, holds_text, pa
from .columnar_edits import Editor

pq = optional("pyarrow.parquet", "parquet")
_BATCH_BYTES = 1 << 21
_LARGEST_BATCH = 1 << 14


class Parquet(Columnar):
    name = "Parquet"

    def _file(self, stream: IO[bytes]) -> Any:
        # With a buffer, a large row group is read page by page rather than whole.
        return pq.ParquetFile(stream, metadata=self._metadata, buffer_size=1 << 20, pre_buffer=False)

    @cached_property
    def _metadata(self) -> Any:
        def read() -> Any:
            with self.explained(), storage.reading(self.source) as stream:
                return pq.read_metadata(stream)

        return self.remembered("metadata", read)

    @cached_property
    def schema(self) -> Any:
        with self.explained():
            return self._metadata.schema.to_arrow_schema()

    @cached_property
    def _groups(self) -> list[Any]:
        return [self._metadata.row_group(index) for index in range(self._metadata.num_row_groups)]

    def pieces(self, size: int, alone: bool) -> Iterator[Piece]:
        start = load = 0
        for index, group in enumerate(self._groups[:-1]):
            if (load := load + group.total_byte_size) >= size:
                yield Piece(self.source, start, index + 1, share=(index + 1 - start) / len(self._groups))
                start, load = index + 1, 0
        yield Piece(self.source, start, share=1 - start / max(len(self._groups), 1))

    def batches(self, piece: Piece) -> Iterator[tuple[int, Any]]:
        wanted = [field.name for field in self.schema if holds_text(field.type)]
        # Names choose columns, and a dot or a duplicate would choose others.
        plain = len(set(self.schema.names)) == len(self.schema) and "." not in "".join(self.schema.names)
        row = sum(group.num_rows for group in self._groups[: piece.start])
        with storage.reading(self.source) as stream:
            file = self._file(stream)
            for index in range(len(self._groups))[piece.start : piece.end]:
                group = self._groups[index]
                size = min(max(group.num_rows * _BATCH_BYTES // max(group.total_byte_size, 1), 1), _LARGEST_BATCH)
                for batch in file.iter_batches(size, [index], wanted if plain else None, use_threads=False):
                    yield row, batch
                    row += batch.num_rows

    def rewrite(self, edits: Iterable[Edit], output: IO[bytes]) -> int:
        editor = Editor(edits)
        metadata = dict(self._metadata.metadata or {})
        had_schema = metadata.pop(b"ARROW:schema", None) is not None
        try:
            with storage.reading(self.source) as stream, storage.writing(self.source, output) as sink:
                file = self._file(stream)
                with pq.ParquetWriter(sink, file.schema_arrow, store_schema=had_schema, **self._options()) as writer:
                    for index in range(len(self._groups)):
                        table = editor.edited(file.read_row_group(index))
                        writer.write_table(table, row_group_size=max(table.num_rows, 1))
                    if missing := {
                        k: v
                        for k, v in metadata.items()
                        if not had_schema or k not in (file.schema_arrow.metadata or {})
                    }:
                        writer.add_key_value_metadata(missing)
        except pa.ArrowException as error:
            raise Error(f"pyarrow cannot write it as it was ({error})") from error
        return editor.applied

    def _options(self) -> dict[str, Any]:
        """Write as the file was written, as far as its metadata tells."""
        group = self._groups[0]
        chunks = [group.column(index) for index in range(group.num_columns)]
        columns = [self._metadata.schema.column(index) for index in range(group.num_columns)]
        codecs = {c.path_in_schema: c.compression.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW") for c in chunks}
        return {
            "version": self._metadata.format_version,
            "compression": codecs if len(set(codecs.values())) > 1 else next(iter(codecs.values())),
            "use_dictionary": [chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page],
            "write_statistics": [chunk.path_in_schema for chunk in chunks if chunk.is_stats_set],
            # A fix may upset the order of a text column, and of those that are sorted within it.
            "sorting_columns": list(
                takewhile(lambda by: columns[by.column_index].physical_type != "BYTE_ARRAY", group.sorting_columns)
            )
            or None,
            "write_page_index": any(chunk.has_offset_index for chunk in chunks),
            "use_deprecated_int96_timestamps": any(column.physical_type == "INT96" for column in columns),
            "use_compliant_nested_type": not any(".list.item" in column.path for column in columns),
            "store_decimal_as_integer": any(
                column.logical_type.type == "DECIMAL" and column.physical_type.startswith("INT") for column in columns
            ),
        }


def open_document(source: Source, context: Context) -> Parquet:
    return Parquet(source, context._replace(dataset_value=True))
