"""Queries that give ids, and so need no matching of names."""

import re
from urllib.parse import unquote_plus

_BARE_ID = re.compile(r"\s*(?:wd:|https?://\S+/(?:entity/|wiki/(?:Item:)?))?(Q[1-9][0-9]*)\s*")
_OPENING = re.compile(r"(?im)^[\s+]*(?:PREFIX|BASE|SELECT|ASK|CONSTRUCT|DESCRIBE|%23|#)")
_ITEM = r"(?:\bwd:|/entity/)(Q[1-9][0-9]*)"
# An item after "instance of" or "subclass of" says what kind of answer is wanted. Such classes
# would outnumber the subjects.
_ITEM_OR_CLASS = re.compile(rf"(\bP(?:31|279)\b[>*+?)\s]{{0,40}}(?:<[^\s>]{{0,200}}?)?)?{_ITEM}")
_MARKS = ("{", "%7B", "%7b", "wd:", "/entity/")
_LONGEST_OPENING = 2000


def direct_ids(text: str) -> list[str] | None:
    """The ids in a SPARQL query, plain or form-encoded, or a lone id. None for other text."""
    if bare := _BARE_ID.fullmatch(text):
        return [bare[1]]
    if not (any(mark in text for mark in _MARKS) and _OPENING.search(text, 0, _LONGEST_OPENING)):
        return None
    found = _ITEM_OR_CLASS.findall(text if " " in text else unquote_plus(text))
    return list(dict.fromkeys(item for as_class, item in found if not as_class))
