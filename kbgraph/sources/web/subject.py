"""What a reply is asked about, and how it may show that it speaks of that."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from kbgraph.graph.iri_names import is_iri
from kbgraph.sources.web.template import id_in


@dataclass(frozen=True)
class Subject:
    key: str  # its id in the graph
    local_id: str  # in its address
    template: str
    asked: str
    answered: str  # the address after any redirects

    @property
    def stayed(self) -> bool:
        """Whether the reply is from an address of its own."""
        return self.answered == self.asked or self._is_own(self.answered)

    @property
    def base(self) -> str:
        """For relative IRIs. The query that a redirect adds may hold a session or a signature."""
        return self.asked if self.answered == self.asked else self.answered.partition("?")[0]

    @property
    def has_iri(self) -> bool:
        return is_iri(self.key)

    def is_id(self, text: str) -> bool:
        return _folded(text) == _folded(self.local_id)

    def is_at(self, address: str) -> bool:
        """Whether this address is its own."""
        own = [self.asked, self.key, *[self.base] * self.stayed]
        return _plain(address) in map(_plain, own) and "#" not in address

    def is_elsewhere(self, address: str) -> bool:
        """Whether this is another page of its site."""
        is_of_site = address.startswith("/") or f"//{urlsplit(self.base).netloc}/" in address
        return is_of_site and not self._is_own(address)

    def is_home(self, address: str) -> bool:
        hosts = (_plain(each).partition("/")[0] for each in (self.asked, self.answered))
        return _plain(address.partition("#")[0]) in hosts

    def _is_own(self, address: str) -> bool:
        """Such as `/42`, `/en/42/` or `/42-bay`."""
        if (found := id_in(self.template, address)) and self.is_id(found):
            return True
        path = unquote(urlsplit(address).path)
        # A login page often has the address that it came from after its own.
        if re.search(r"(?i)/(log_?in|sign[_-]?in|consent|error|404)/", path):
            return False
        slug = r"(-[^/\d][^/]*)?" if self.local_id.isdecimal() else ""
        return bool(re.search(rf"/{re.escape(self.local_id)}{slug}(\.[a-z]+|/[^/]*)?$", path))


def _folded(text: str) -> str:
    return text.strip().casefold().replace("_", " ")


def _plain(address: str) -> str:
    return unquote(re.sub(r"(?i)^https?://(www\.)?", "", address)).removesuffix("/")
