"""What a conditional request sends, and for which address and which reading it holds."""

from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import NamedTuple, Self

from kbgraph.graph.stored import digest
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.transport import Reply

_LONGEST = 300
_VERSION = version("kbgraph")  # another may read the same reply otherwise


class Validator(NamedTuple):
    layout: str = ""  # how the reply was read
    scope: str = ""  # where it came from
    header: str = ""
    value: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*text.split(" ", 3))

    @classmethod
    def of(cls, reply: Reply, layout: str) -> Self:
        headers, scope = reply.headers, _scope(reply.url)
        for header, value in (
            ("If-None-Match", headers.get("ETag", "")),
            ("If-Modified-Since", headers["Last-Modified"] if _is_settled(reply) else ""),
        ):
            if 0 < len(value) <= _LONGEST and value.isascii() and value.isprintable():
                return cls(layout, scope, header, value)
        return cls(layout)

    def headers(self, url: str, layout: str) -> dict[str, str]:
        holds = (self.layout, self.scope) == (layout, _scope(url))
        return {self.header: self.value} if holds else {}

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def layout_of(options: ReadOptions) -> str:
    """What is kept is left out, since an entity's state has that."""
    links, texts = sorted(options.link_attributes), sorted(options.text_attributes)
    return f"{digest((links, texts, options.entity_column, options.encoding)) & 0xFFFFFFFF:x}"


def _scope(url: str) -> str:
    return f"{digest((url, _VERSION)) & 0xFFFFFFFF:x}"


def _is_settled(reply: Reply) -> bool:
    """A date counts whole seconds, so a page may change again within the second that it has."""
    try:
        modified, now = (parsedate_to_datetime(reply.headers[k]) for k in ("Last-Modified", "Date"))
        return (now - modified).total_seconds() > 1
    except (KeyError, TypeError, ValueError):
        return False
