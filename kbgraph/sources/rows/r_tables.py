"""The ways of R's `write.csv` and `write.table`, which quote all text."""

import re

from kbgraph.errors import InputError
from kbgraph.sources.delimited import column_name, split_line
from kbgraph.sources.rows.base import SURE, HeaderRating

_QUOTED = r'"(?:[^"]|"")*+"'
_HEADER = re.compile(rf"{_QUOTED}(?:([,;\t]){_QUOTED})++\s*")
_BARE = re.compile(r"|NA|NaN|-?Inf|TRUE|FALSE|[-+.,:\d e]+")
_NA = re.compile(rf"({_QUOTED})|(?<![^,;\t])NA(?![^,;\t\r\n])")


def quotes_all_text(head: list[str], separator: str) -> bool:
    """Whether only numbers and R's own words have no quotes, in a header and below it."""
    body = "".join(head[1:])
    # The last line may end inside a cell.
    bare = re.split(rf"[{separator}\r\n]", re.sub(_QUOTED, "", body).partition('"')[0])
    return bool(_HEADER.fullmatch(head[0])) and '"' in body and all(map(_BARE.fullmatch, bare))


def without_na(row: str) -> str:
    """With quotes NA is text, such as Namibia's code. Without them it is no value."""
    return _NA.sub(lambda match: match[1] or '""', row)


def with_whole_header(head: list[str], name: str, rate: HeaderRating) -> list[str]:
    """`write.table` starts each row with its name, and gives that column no cell in the header."""
    header = _HEADER.fullmatch(head[0]) if head else None
    if not header or not quotes_all_text(head, separator := header[1]):
        return head
    names, *rows = (split_line(line, separator) for line in head if line.strip())
    longer = [row for row in rows if len(row) == len(names) + 1]
    if 2 * len(longer) <= len(rows) or any(len(row) == len(names) for row in rows):
        return head
    if len({row[0] for row in longer}) < len(longer):
        return head
    if any(row[-1] for row in longer):
        return [f'""{separator}{head[0]}', *head[1:]]
    if all(row[0].isdecimal() for row in longer) and rate([*map(column_name, names)]) <= SURE:
        raise InputError(
            f"{name} has one more cell in each row than in its header. If the first is R's row "
            "name, write it with row.names=FALSE; if not, end the header with a separator too"
        )
    return head
