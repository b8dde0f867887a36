"""Print rows as a table, CSV or JSON. Whatever a row holds stays text."""

import csv
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TextIO, cast

import msgspec

from kbgraph.cli.options import OutputFormat
from kbgraph.results import EditRow

Rows = Iterable[Mapping[str, Any]]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"add": 32, "remove": 31, "replace": 33}
_ROWS_FOR_WIDTHS = 1000
_NARROWEST = 12


def print_rows(rows: Rows, output: OutputFormat, columns: Iterable[str] = ()) -> None:
    """Stream the rows to stdout. `columns` gives CSV a header even when there are none."""
    rows = iter(rows)
    head = list(islice(rows, _ROWS_FOR_WIDTHS))
    columns = list(columns) or list(dict.fromkeys(chain.from_iterable(head)))
    if output is OutputFormat.json:
        _print_json(chain(head, rows))
    elif output is OutputFormat.csv:
        _print_csv(chain(head, rows), columns)
    elif head:
        _print_table(head, rows, columns)


def print_used_columns(rows: Sequence[Mapping[str, Any]]) -> None:
    """A table without the columns that are empty in every row."""
    used = [name for row in rows[:1] for name in row if any(each[name] for each in rows)]
    print_rows(rows, OutputFormat.table, used)


def print_edits(rows: Rows, output: OutputFormat) -> None:
    print_rows(rows, output, EditRow.__annotations__)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def data_output() -> TextIO:
    """Stdout for data written a row at a time: exact in a file or pipe, as text on a terminal."""
    return cast(TextIO, _Terminal()) if sys.stdout.isatty() else sys.stdout


class _Terminal(io.TextIOBase):
    def write(self, row: str) -> int:
        text = row.rstrip("\r\n")
        sys.stdout.write(printable(text) + ("\n" if text != row else ""))
        return len(row)


def to_json(value: Any) -> str:
    # Unlike the json module, this writes NaN and infinity as null, which every reader takes.
    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=_plain), indent=0).decode()
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | tuple | dict):
        return to_json(value)
    return "" if value is None else str(_plain(value))


def _print_json(rows: Rows) -> None:
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        sys.stdout.write(f"{',' if number else ''}\n{to_json(row)}")
    sys.stdout.write("\n]\n")


def _print_csv(rows: Rows, columns: Sequence[str]) -> None:
    from kbgraph.sources.spreadsheet import escape_cell

    writer = csv.writer(data_output())
    if columns:
        writer.writerow(map(escape_cell, columns))
    writer.writerows([escape_cell(_text(row.get(name))) for name in columns] for row in rows)


def _print_table(head: list[Mapping[str, Any]], rest: Rows, columns: Sequence[str]) -> None:
    # Rich's Table holds every row and takes about a millisecond for each.
    from rich.cells import cell_len, set_cell_size

    def cells(row: Mapping[str, Any]) -> list[str]:
        values = (row.get(name) for name in columns)
        return [_rounded(v) if isinstance(v, float) else printable(_text(v)) for v in values]

    terminal = sys.stdout.isatty()
    coloured = terminal and not os.environ.get("NO_COLOR")
    header = [printable(name) for name in columns]
    widths = [min(80, max(map(cell_len, c))) for c in zip(header, *map(cells, head), strict=True)]
    if terminal:
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1

    def fit(text: str, width: int) -> str:
        spare = width - cell_len(text)
        return (
            set_cell_size(text, width - 1) + "…" if terminal and spare < 0 else text + " " * spare
        )

    def print_line(texts: list[str], style: int | None) -> None:
        line = "  ".join(map(fit, texts, widths)).rstrip()
        sys.stdout.write(f"\x1b[{style}m{line}\x1b[0m\n" if coloured and style else f"{line}\n")

    print_line(header, 1)
    for row in chain(head, rest):
        print_line(cells(row), _COLOURS.get(str(row.get("operation"))))


def _rounded(number: float) -> str:
    return f"{number:.4g}" if abs(number) < 1000 else f"{number:.1f}"
