"""Which parts of a Wikibase or RDF entity a source keeps."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from kbgraph.graph.entities import Statement, is_term
from kbgraph.graph.ids import bare_id
from kbgraph.graph.stored import digest

ALL_LANGUAGES = "*"

# Wikipedias that go by another name than their language's code.
_WIKIPEDIAS = {
    "be-x-old": "be-tarask",
    "bho": "bh",
    "cbk": "cbk-zam",
    "egl": "eml",
    "en-simple": "simple",
    "gsw": "als",
    "ike": "iu",
    "lzh": "zh-classical",
    "nan": "zh-min-nan",
    "nb": "no",
    "rup": "roa-rup",
    "sgs": "bat-smg",
    "vro": "fiu-vro",
    "yue": "zh-yue",
}
# Any other code with a dash is a variant, which shares the Wikipedia of its language.
_OWN_WIKIPEDIA = {"map-bms", "nds-nl", "roa-tara", *_WIKIPEDIAS.values()}
# A language with a script, a region or both. `zh-classical` and `zh-yue` are other languages.
_REGIONAL = re.compile(r"([a-z]{2,3})(?:-[a-z]{4})?(?:-[a-z]{2}|-[0-9]{3})?")


@dataclass(frozen=True, kw_only=True)
class Keep:
    languages: Sequence[str] = ("en", "mul")
    properties: Collection[str] = ()  # none named means all
    references: bool = False
    summaries: bool = False  # only a live wiki has them

    @cached_property
    def codes(self) -> list[str]:
        """The languages that were asked for, in order."""
        return [_code(language) for language in self.languages]

    @cached_property
    def language_codes(self) -> list[str] | None:
        """None for all. `mul` is always one: many items have no other label."""
        if ALL_LANGUAGES in self.languages:
            return None
        return list(dict.fromkeys([*self.codes, "mul"]))

    @cached_property
    def sites(self) -> list[str] | None:
        """The Wikipedias of the kept languages, or None for every site."""
        codes = self.language_codes
        return codes and list(dict.fromkeys(wikipedia_site(c) for c in codes if c != "mul"))

    @property
    def main_language(self) -> str:
        return next((code for code in self.codes if code not in ("mul", ALL_LANGUAGES)), "en")

    @cached_property
    def digest(self) -> int:
        """When this changes, an entity is read again though its revision has not moved."""
        return digest((self.languages, list(self.properties), self.references, self.summaries))

    def counts_as(self, language: str) -> str | None:
        """The language that was asked for, if this is a regional form of it: `en` for `en-gb`."""
        match = _REGIONAL.fullmatch(language)
        return match[1] if match and match[1] != language and match[1] in self.codes else None

    def keeps_property(self, property_id: str) -> bool:
        return not self.properties or bare_id(property_id) in self._properties

    def keeps(self, fact: Statement) -> bool:
        if not is_term(fact.property):
            return self.keeps_property(fact.property)
        kind, _, key = fact.property.partition("@")
        if kind == "summary" and self.summaries:
            return key == self.main_language
        kept = self.sites if kind == "sitelink" else self.language_codes
        return not key or kept is None or key in kept

    @cached_property
    def _properties(self) -> frozenset[str]:
        return frozenset(map(bare_id, self.properties))


def wikipedia_subdomain(language: str) -> str:
    if language not in _OWN_WIKIPEDIA and language not in _WIKIPEDIAS:
        language = language.partition("-")[0]
    return _WIKIPEDIAS.get(language, language)


def wikipedia_site(language: str) -> str:
    subdomain = wikipedia_subdomain(language)
    # That Wikipedia moved, and its site kept the old name.
    return "be_x_oldwiki" if subdomain == "be-tarask" else f"{subdomain.replace('-', '_')}wiki"


def _code(language: str) -> str:
    """As Wikibase spells it: `pt-br` for `pt_BR`."""
    return language.strip().lower().replace("_", "-")
