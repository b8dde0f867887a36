"""Rule lines of Wikibase JSON out by their bytes, which is far quicker than decoding them.

It rules out only what it is sure of. The rest is decoded, and judged in full.
"""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from stringzilla import contains, find_first_of

from kbgraph.graph import is_id
from kbgraph.sources.claims import Claim

# With no brace or escape before it, this `id` is the record's own, and no link's.
_OWN_ID = re.compile(rb'\s*\{[^{\\]*?"id"\s*:\s*"([QPLM][0-9]{1,20})"')
_RECORD_ENDS = (b"},\n", b"}\n")
_OPEN, _CLOSE = b"{}"
_CONTROLS = b"\0\t\r"  # a hole in the file, or odd spacing
_ESCAPES_OF_IDS = (rb"\u003", rb"\u005")
# A merge and an API's reply speak of more ids than their own. Their keys may be escaped too.
# So does a line into which another has run, as when `cat` joins two files.
_SIGNS_OF_OTHER_IDS = (
    *(b'"redirect', b'"entities"', rb"\u006", rb"\u007"),
    *(b'}{"', b',{"type":"item"'),
)
_MOST_VALUES = 20  # of one claim. Looking for more takes as long as decoding


def own_id(record: bytes | memoryview) -> str | None:
    match = _OWN_ID.match(record)
    return match[1].decode() if match else None


class Sieve:
    def __init__(self, ids: Collection[str] | None, claims: Sequence[Claim]) -> None:
        self.ruled_out = 0
        self._ids = ids
        self._keys = [f'"{claim.property}"'.encode() for claim in claims if is_id(claim.property)]
        self._links = [
            list(map(_spellings, claim.values))
            for claim in claims
            if 0 < len(claim.values) <= _MOST_VALUES and all(map(is_id, claim.values))
        ]
        self._doubts = [
            *(_SIGNS_OF_OTHER_IDS if ids is not None else ()),
            *(_ESCAPES_OF_IDS if self._keys or self._links else ()),
        ]

    def lines(self, block: bytearray) -> Iterable[bytes]:
        """The lines of a block, with a blank one for each that is ruled out."""
        is_sure = self._doubts and not _has_any(block, self._doubts) and _is_sound(block)
        return self._sifted(block) if is_sure else io.BytesIO(block)

    def _sifted(self, block: bytearray) -> Iterator[bytes]:
        """The first line always stays, so that a broken one before it is not taken for the last."""
        view, start = memoryview(block), 0
        while end := block.find(b"\n", start) + 1:
            if (
                start
                and block[start] == _OPEN
                and block.endswith(_RECORD_ENDS, start, end)
                and self._rules_out(view[start:end])
            ):
                self.ruled_out += 1
                yield b"\n"
            else:
                yield bytes(view[start:end])
            start = end
        if start < len(block):
            yield bytes(view[start:])

    def _rules_out(self, line: memoryview) -> bool:
        if self._ids is not None and (found := own_id(line)) and found not in self._ids:
            return True
        # What is no entity, such as an API's error, must be seen and counted as broken.
        return self._lacks_a_claim(line) and bool(own_id(line) or contains(line, b'"claims"'))

    def _lacks_a_claim(self, line: memoryview) -> bool:
        for key in self._keys:
            if not contains(line, key):
                return True
        for links in self._links:
            for number, spellings in links:
                if contains(line, number) and _has_any(line, spellings):
                    break
            else:
                return True
        return False


def _spellings(entity_id: str) -> tuple[bytes, list[bytes]]:
    """Its number, and the ways to write a link to it. Old dumps give only the number."""
    number = entity_id[1:]
    bare = [f"{before}{number}{after}" for before in ": " for after in ",} "]
    return number.encode(), [text.encode() for text in (f'{entity_id}"', *bare)]


def _has_any(text: bytearray | memoryview, words: Sequence[bytes]) -> bool:
    return any(map(partial(contains, text), words))


def _is_sound(block: bytearray) -> bool:
    """A line that was cut, or ran into another, may have lost just what is looked for."""
    codes = np.frombuffer(block, np.uint8)
    is_balanced = np.count_nonzero(codes == _OPEN) == np.count_nonzero(codes == _CLOSE)
    return bool(is_balanced and find_first_of(block, _CONTROLS) < 0)
