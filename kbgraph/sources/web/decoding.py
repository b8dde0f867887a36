"""A reply's bytes as text, in the encoding that it declares."""

import re
from email.message import Message

from kbgraph.sources.options import ReadOptions
from kbgraph.sources.transport import Reply
from kbgraph.sources.web.fetching import NoAnswer

_START = 4096
_DECLARED = re.compile(r"""(?i)<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)=["']?([\w-]+)""")
# On the web the first of these have always meant Windows' encoding, with its quotes and its euro.
_MEANT = dict.fromkeys(("iso-8859-1", "latin1", "us-ascii"), "cp1252") | {"utf8mb4": "utf-8"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_FAULT = "the reply is not text in the encoding; see --encoding"


def decoded(reply: Reply, given: str) -> str:
    """Bytes that are no text stay in it, since most of a page is not read. See `require_text`."""
    encoding = given if given != ReadOptions.encoding else _declared(reply) or given
    try:
        return reply.body.decode(encoding, "surrogateescape").removeprefix("\ufeff").lstrip()
    except (LookupError, UnicodeError) as error:
        raise NoAnswer(_FAULT) from error


def require_text(text: str) -> str:
    if _UNDECODED.search(text):
        raise NoAnswer(_FAULT)
    return text


def _declared(reply: Reply) -> str:
    header = Message()
    header["Content-Type"] = reply.headers.get("Content-Type", "")
    start = reply.body[:_START].decode("latin-1").lstrip()
    own = _DECLARED.search(start) if start.startswith("<") else None
    name = header.get_content_charset(own[1].lower() if own else "")
    return _MEANT.get(name, name)
