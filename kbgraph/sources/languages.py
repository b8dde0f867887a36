"""The terms of a file that are kept, by language, and a count of those that are not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain, filterfalse

from kbgraph.graph import Statement, Value, canonical_json
from kbgraph.graph.keep import Keep
from kbgraph.phrases import listed

_NAMED = 5


class Languages:
    def __init__(self, keep: Keep) -> None:
        self.left_out: Counter[str] = Counter()  # terms, by language
        self._keep = keep
        self._known: dict[str, bool] = {}  # whether each language may be kept
        self._counts_as = lru_cache(2000)(keep.counts_as)

    def may_keep(self, language: str) -> bool:
        return self._is_kept(language) or self._counts_as(language) is not None

    def among(self, sections: Iterable[Collection[str] | None]) -> list[str] | None:
        """Those to read of these sections, which are keyed by language. It counts the others."""
        if (codes := self._keep.language_codes) is None:
            return None
        found = list(chain.from_iterable(filter(None, sections)))
        for language in set(found).difference(self._known):
            self._known[language] = self.may_keep(language)
        self.left_out.update(filterfalse(self._known.__getitem__, found))
        return list(dict.fromkeys([*codes, *filter(self._known.__getitem__, found)]))

    def fold(self, terms: list[Statement], *, every: bool) -> list[Statement]:
        """Let a term in `en-gb` stand in for one that `en` lacks. It notes where it is from.

        The other regional terms are left out, as a live wiki leaves them, or with `every` are
        kept: as aliases, if they are names.
        """
        kept, regional = [], defaultdict(list)
        for term in terms:
            kind, _, language = term.property.partition("@")
            code = self._counts_as(language) if kind != "sitelink" else None
            if code:
                regional[kind, code].append((language, term.value.text))
            if not code or self._is_kept(language):
                kept.append(term)
        for (kind, code), found in regional.items():
            name, alias = f"{kind}@{code}", f"alias@{code}"
            first = None if any(term.property == name for term in kept) else min(found)[0]
            said = {term.value.text for term in kept if term.property in (name, alias)}
            for language, text in sorted(found):
                value = Value("text", text, canonical_json({"language": language}))
                if language == first:
                    kept.append(Statement(name, value))
                elif every and kind in ("label", "alias"):
                    kept += [] if text in said else [Statement(alias, value)]
                elif not self._is_kept(language):
                    self.left_out[language] += 1
                said.add(text)
        return kept

    def skipped(self) -> Counter[str]:
        found = +self.left_out
        names = listed([language[:20] for language, _ in found.most_common()], _NAMED)
        return +Counter({f"terms in languages that are not kept: {names}": found.total()})

    def _is_kept(self, language: str) -> bool:
        codes = self._keep.language_codes
        return codes is None or language in codes
