"""Columns of a Parquet file, as text."""

import io
from collections.abc import Generator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kbgraph.errors import InputError
from kbgraph.sources.delimited import BadRow, column_positions
from kbgraph.sources.files import STDIN, display_name, open_binary


def read_columns(path: Path, columns: Sequence[str]) -> Generator[tuple[str, ...], None, None]:
    """Yield the cells of the named columns, row by row. A null is an empty cell."""
    name = display_name(path)
    with open_binary(path) as file:
        try:
            # The index of a Parquet file is at its end, which a pipe cannot skip to.
            table = pq.ParquetFile(io.BytesIO(file.read()) if str(path) == STDIN else file)
            found = table.schema_arrow.names
            wanted = [found[position] for position in column_positions(name, found, columns)]
            number = 1
            for batch in table.iter_batches(columns=wanted):
                cells = [batch[column].cast(pa.string()).fill_null("") for column in wanted]
                for row in zip(*(column.to_pylist() for column in cells), strict=True):
                    if any(row):
                        yield row
                    number += 1
        except BadRow as error:
            raise InputError(f"{name}, row {number}: {error}") from error
        except pa.ArrowException as error:
            raise InputError(f"{name} is not a Parquet table of plain cells ({error})") from error
