"""The rows of a Parquet file, as text. A null is an empty cell, and a list is several values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kbgraph.errors import InputError
from kbgraph.sources.files import MAX_VALUE_LENGTH
from kbgraph.sources.rows.base import NumberedRow, RowFile, cell_too_long

MAX_CHUNK_BYTES = 2**30


class ParquetRows(RowFile):
    kind = "Parquet"
    unit = "row"

    def __init__(self, name: str, file: IO[bytes]) -> None:
        super().__init__(name)
        with self._reading():
            self._file = pq.ParquetFile(file)
            schema = self._file.schema_arrow
        self.columns = [field.name for field in schema if _has_text(field.type)]
        if nested := [field.name for field in schema if not _has_text(field.type)]:
            self.skipped[f"columns of structures ({', '.join(nested)[:200]})"] = len(nested)

    def only(self, columns: Sequence[str]) -> None:
        if "_start" not in vars(self):  # else it has been sampled, with every column
            self._rename(dict.fromkeys(columns))

    def _read(self) -> Iterator[NumberedRow]:
        number = 0
        with self._reading():
            self._check_chunks()
            for batch in self._file.iter_batches(10_000, columns=self.columns):
                columns = [self._texts(column, number) for column in batch.columns]
                for row in zip(*columns, strict=True):
                    number += 1
                    if any(row):
                        yield number, row

    def _texts(self, column: pa.Array, rows_before: int) -> list[Any]:
        if pa.types.is_nested(column.type):
            lists = column.cast(pa.list_(pa.string())).to_pylist()
            return [[text for text in texts or () if text is not None] for texts in lists]
        texts = column.cast(pa.string()).fill_null("")
        too_long = pc.greater(pc.utf8_length(texts), MAX_VALUE_LENGTH)
        if (offset := pc.index(too_long, True).as_py()) >= 0:
            raise cell_too_long(f"{self.name}, row {rows_before + offset + 1}")
        return list(texts.to_pylist())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{self.name} is not a Parquet table of plain cells ({error})"
            ) from error

    def _check_chunks(self) -> None:
        """A cell can be measured only once it is unpacked, so the largest are refused unread."""
        metadata = self._file.metadata
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                column = chunk.path_in_schema.partition(".list.")[0]
                if column in self.columns and chunk.total_uncompressed_size > MAX_CHUNK_BYTES:
                    raise InputError(
                        f"{self.name} has over {MAX_CHUNK_BYTES // 2**20:,} MB of {column} "
                        "in one row group; write it with smaller groups"
                    )


def _has_text(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return not pa.types.is_nested(kind.value_type if is_list else kind)
