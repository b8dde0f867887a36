"""Cells that are written as RDF's or KGTK's literals: `"Berlin"@de`, `'Berlin'@de`."""

import re

_BODY = r"""(?:"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.|'(?!@))*+)')"""
_LITERAL = re.compile(rf"{_BODY}(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^\S+)?", re.DOTALL)
_ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", **{sign: sign for sign in "\\\"'|"}}
_LIST_ITEM = re.compile(r"(?:[^|\\]++|\\.?)++", re.DOTALL)


class TaggedText(str):
    """A cell whose format gives its language."""

    language: str


def tagged(text: str, language: str | None) -> str:
    if not language:
        return text
    cell = TaggedText(text)
    cell.language = language.lower()
    return cell


def rdf_text(cell: str) -> str:
    """The text of an IRI or a literal. Anything else stays as it is."""
    if cell.startswith("<") and cell.endswith(">"):
        return cell[1:-1]
    if not (match := _LITERAL.fullmatch(cell)):
        return cell
    return tagged(_ESCAPE.sub(_unescaped, match[1] or match[2] or ""), match[3])


def is_kgtk_label(cell: str) -> bool:
    return cell.startswith("'") and "'@" in cell


def kgtk_texts(cell: str) -> list[str]:
    """KGTK joins several values with bars."""
    return [rdf_text(item) for item in _LIST_ITEM.findall(cell)]


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPED.get(code, match[0])
    point = int(code[1:], 16)
    return match[0] if 0xD800 <= point <= 0xDFFF else chr(point)
