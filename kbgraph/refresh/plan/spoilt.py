"""Values that a broken export puts in the place of real ones."""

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
# UTF-8 that was read as a Western code page.
_MOJIBAKE = re.compile("[\u00c2-\u00ef][\u0080-\u00bf\u0152-\u02dc\u2013-\u2122]")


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
    return lost_letters or bool(_MOJIBAKE.search(now) and not _MOJIBAKE.search(was))
