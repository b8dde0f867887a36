"""Keep a spreadsheet from running a cell as a formula, in a way that can be taken back."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def escape_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def unescape_cell(text: str) -> str:
    """Undo `escape_cell`. An apostrophe that guards nothing stays: 's-Hertogenbosch."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
