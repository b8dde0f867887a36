"""From an id to its address and back. A pattern is any text with `{id}` in it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.iri_names import is_iri

ID = "{id}"

_PASTED = re.compile(r"(?i)(\{|%7B)id(\}|%7D)")
_SECRET = re.compile(
    r"(?i)key|(.*[_.-])?((api|app|access|auth|client|secret|subscription)[_.-]?key|appid|auth|jwt"
    r"|sig|pass|pwd)|.*(token|secret|password|passwd|signature|credentials?|sessionid)"
)
_START = re.compile(r"(?i)^https?://(www\.)?")
# Before, in and after an IRI's own name. An encyclopedia's titles may have slashes.
_IRI_END = re.compile(
    r"(.*pedia\.org/(?:resource|wiki)/|urn:.*:|"
    r"\w+://.*?[/#](?=[^/#]+/?(?:#(?:this|me|it|id|i))?$))"
    r"([^#]+?)(/?(?:#.*)?)"
)


def is_template(address: str) -> bool:
    """Also if it has another word in braces, which is then refused."""
    return "{" in address or _PASTED.search(address) is not None


def checked(address: str) -> tuple[str, str]:
    """Its host, and the template in its one spelling."""
    template = _PASTED.sub(ID, address.strip())
    # No message may quote the address before this.
    for name, value in parse_qsl(template.partition("?")[2]):
        if value != ID and _SECRET.fullmatch(name):
            raise InputError(
                f"Take {name[:40]} out of the address, which would be stored and logged. A bearer "
                "token can go in KBGRAPH_TOKEN, with its host as token_host under [source]"
            )
    advice = "give one like https://example.org/things/{id}"
    host = sources.transport.check_address(template.replace(ID, "id"), advice)
    if ID not in template.partition("#")[0].split("/", 3)[-1] or ID in urlsplit(template).netloc:
        raise InputError(f"The address needs {ID} in its path or its query; {advice}")
    if re.search("[{}]", template.replace(ID, "")):
        raise InputError(f"Only {ID} is filled into an address; write any other part out")
    return host, template.partition("#")[0]


def address_of(template: str, local_id: str) -> str | None:
    """None for an id that a server might follow out of its folder, even when it is quoted."""
    if not local_id or not {".", ".."}.isdisjoint(re.split(r"[/\\;]", local_id)):
        return None
    return template.replace(ID, quote(local_id, safe="", errors="replace"))


def id_in(pattern: str, address: str) -> str | None:
    """The id that gives this address, whatever its scheme, `www.` or last slash."""
    match = _matcher(pattern).fullmatch(_START.sub("", address))
    return unquote(match[1]) if match else None


def pattern_of(iri: str) -> str | None:
    """The IRI with its own name taken out."""
    match = _IRI_END.fullmatch(iri) if is_iri(iri) and len(iri) <= MAX_KEY_LENGTH else None
    return f"{match[1]}{ID}{match[3]}" if match else None


def end_of(iri: str) -> str | None:
    return id_in(pattern, iri) if (pattern := pattern_of(iri)) else None


def iri_pattern(template: str, ids: Iterable[str]) -> str:
    """Of those of these ids that the template most likely serves. Empty if most are no IRIs."""
    patterns = Counter(map(pattern_of, ids))
    if 2 * patterns.pop(None, 0) > patterns.total():
        return ""
    words = set(re.findall(r"\w+", template))

    def likeness(pattern: str | None) -> tuple[int, int]:
        return len(words.intersection(re.findall(r"\w+", pattern or ""))), patterns[pattern]

    return max(patterns, key=likeness, default="") or ""


@lru_cache(1000)
def _matcher(pattern: str) -> re.Pattern[str]:
    first, *rest = map(re.escape, _START.sub("", pattern).removesuffix("/").split(ID))
    own = r"[^?#]+?" if "pedia\\.org/" in first else r"[^&#]+" if "?" in first else r"[^/?#]+"
    return re.compile(rf"{first}({own})" + r"\1".join(f"(?:{part})" for part in rest) + "/?")
