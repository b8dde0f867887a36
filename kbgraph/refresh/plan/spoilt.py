"""Values that a broken export puts in the place of real ones."""

import html
import re

from kbgraph.graph import Value

_PLACEHOLDER = re.compile(
    r"""[\W_]*  # blanks, dashes, question marks
    | [\W_]*(n/?a|n\.a|nan|nat|null|nil|none|undefined|missing|unknown|err(or)?(:?\ ?\d+)?|\\n
           |\[?object\ object|system\.object\[\]|loading|redacted|not\ (found|available))[\W_]*
    | \#[^\W\d_][\w/]{1,12}[!?] | \#(n/a|nv|n/b|n/d|н/д)  # a spreadsheet's errors, in any language
    """,
    re.IGNORECASE | re.VERBOSE,
)
_EXPONENT = re.compile(r"\d([.,]\d+)?E\+\d+")
# What UTF-8 is commonly mistaken for.
_CODE_PAGES = ("cp1252", "latin-1", "cp1251", "cp1250", "mac-roman", "cp437", "gbk", "shift-jis")


def is_spoilt(old: Value, new: Value) -> bool:
    """Whether the new value is the old one blanked or garbled, and not another."""
    was, now = old.text, new.text
    if was == now or new.kind in ("somevalue", "novalue"):
        return False
    if _PLACEHOLDER.fullmatch(now[:100]) or "\0" in now:
        return not _PLACEHOLDER.fullmatch(was[:100])
    if was.isdecimal():  # a spreadsheet took a code for a number
        return bool(_EXPONENT.fullmatch(now)) or was.lstrip("0") == now
    if was.isascii():
        return False
    lost_letters = now.count("?") > was.count("?") or now.count("\ufffd") > was.count("\ufffd")
    if lost_letters or ("&" in now and html.unescape(now) == was):
        return True
    return not now.isascii() and any(
        was.encode().decode(page, "ignore") == now for page in _CODE_PAGES
    )
