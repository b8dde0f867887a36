"""The JSON-LD of a page, as one set of triples."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from pyoxigraph import Quad

from kbgraph.errors import InputError
from kbgraph.sources.rdf.json_ld import parse_json_ld
from kbgraph.sources.web.decoding import require_text
from kbgraph.sources.web.fetching import NoAnswer
from kbgraph.sources.web.subject import Subject

_WRAPPING = re.compile(r"\A[^{\[]*(\[CDATA\[[^{\[]*)?")


class RemoteContext(NoAnswer):
    def __init__(self) -> None:
        super().__init__("its JSON-LD needs a remote @context, which is never fetched")


def page_quads(text: str, subject: Subject) -> list[Quad]:
    scripts = _Scripts()
    try:
        scripts.feed(text)
    except AssertionError as error:  # which is how it refuses some declarations
        raise NoAnswer("the page is not valid HTML") from error
    if scripts.is_open:
        raise NoAnswer("the page is cut short")
    quads: list[Quad] = []
    fault = "the page has no JSON-LD"
    for block in (require_text("".join(parts)) for parts in scripts.blocks):
        try:
            quads += json_ld_quads(_WRAPPING.sub("", block), subject)
        except NoAnswer as error:
            # Many pages have a broken block about something else, for good.
            fault = str(error)
            if subject.base in block.replace("\\/", "/") and "BreadcrumbList" not in block:
                raise
    if not quads:
        raise NoAnswer(fault)
    return quads


def json_ld_quads(text: str, subject: Subject) -> list[Quad]:
    try:
        # Pages have raw line breaks in their strings, and the end of a comment after the JSON.
        decoder = json.JSONDecoder(strict=False, object_hook=_without_crumbs)
        document = json.dumps(decoder.raw_decode(text.lstrip())[0]).encode()
        return list(parse_json_ld([(1, document)], "the reply", subject.base))
    except (ValueError, RecursionError, InputError) as error:
        if "remote @context" in str(error):
            raise RemoteContext from error
        raise NoAnswer("its JSON-LD is broken") from error


def _without_crumbs(node: dict[str, Any]) -> dict[str, Any]:
    """The last crumb has the entity's own @id, and would give it a second name."""
    return {} if "BreadcrumbList" in str(node.get("@type", node.get("type"))) else node


class _Scripts(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[str]] = []
        self.is_open = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = (dict(attrs).get("type") or "").partition(";")[0].strip().lower()
        self.is_open = tag == "script" and kind == "application/ld+json"
        if self.is_open:
            self.blocks.append([])

    def handle_data(self, data: str) -> None:
        if self.is_open:
            self.blocks[-1].append(data)

    def handle_endtag(self, tag: str) -> None:
        self.is_open = False
