"""Columns of a Parquet file, as text."""

import io
from collections.abc import Generator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kbgraph.errors import InputError
from kbgraph.sources.delimited import BadRow, column_positions
from kbgraph.sources.files import MAX_VALUE_LENGTH, STDIN, display_name, open_binary

MAX_CHUNK_BYTES = 2**30


def read_columns(path: Path, columns: Sequence[str]) -> Generator[tuple[str, ...], None, None]:
    """Yield the cells of the named columns, row by row. A null is an empty cell."""
    name = display_name(path)
    with open_binary(path) as file:
        try:
            # The index of a Parquet file is at its end, which a pipe cannot skip to.
            table = pq.ParquetFile(io.BytesIO(file.read()) if str(path) == STDIN else file)
            found = table.schema_arrow.names
            wanted = [found[position] for position in column_positions(name, found, columns)]
            _check_chunks(name, table.metadata, wanted)
            number = 1
            for batch in table.iter_batches(columns=wanted):
                cells = [batch[column].cast(pa.string()).fill_null("") for column in wanted]
                for column in cells:
                    too_long = pc.greater(pc.utf8_length(column), MAX_VALUE_LENGTH)
                    if (offset := pc.index(too_long, True).as_py()) >= 0:
                        number += offset
                        raise BadRow(f"a cell is over {MAX_VALUE_LENGTH:,} characters; shorten it")
                for row in zip(*(column.to_pylist() for column in cells), strict=True):
                    if any(row):
                        yield row
                    number += 1
        except BadRow as error:
            raise InputError(f"{name}, row {number}: {error}") from error
        except pa.ArrowException as error:
            raise InputError(f"{name} is not a Parquet table of plain cells ({error})") from error


def _check_chunks(name: str, metadata: pq.FileMetaData, wanted: Sequence[str]) -> None:
    """A cell can be measured only once it is unpacked, so the largest are refused unread."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.path_in_schema in wanted and chunk.total_uncompressed_size > MAX_CHUNK_BYTES:
                raise InputError(
                    f"{name} has over {MAX_CHUNK_BYTES // 2**20:,} MB of {chunk.path_in_schema} "
                    "in one row group; write it with smaller groups"
                )
