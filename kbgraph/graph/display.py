"""Choose the terms that stand on an entity's node, where Cypher and Browser see them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from kbgraph.graph.entities import Statement
from kbgraph.graph.ids import split_id
from kbgraph.graph.iri_names import name_of
from kbgraph.graph.values import canonical_json, finite_number

# The index of labels refuses a key near 8 kB, and a character takes up to 4 bytes.
LONGEST_LABEL = 2000
# The node properties that follow from an entity's terms and revision.
SHOWN_KEYS = (
    *("label", "label_key", "description", "summary", "aliases", "popularity", "terms"),
    *("revision", "held_back"),
)


class Display:
    def __init__(self, languages: Sequence[str], id_spaces: Collection[str] = ()) -> None:
        self._id_spaces = {"", *id_spaces}
        self._languages = languages
        # `mul` is Wikibase's default term, and stands in for the first language.
        suffixes = ["", *(f"@{code}" for code in (*languages[:1], "mul", *languages[1:]))]
        self._choices = {
            name: [name + suffix for suffix in suffixes]
            for name in ("label", "description", "summary")
        }
        self._aliases = [f"alias{suffix}" for suffix in suffixes[:3]]

    def attribute(self, name: str, terms: Iterable[Statement]) -> str:
        """The term, such as `label@en`, that shows as `name`."""
        present = {term.property for term in terms}
        return next((choice for choice in self._choices[name] if choice in present), name)

    def is_wiki_id(self, entity_id: str) -> bool:
        parts = split_id(entity_id)
        return parts is not None and parts[0] in self._id_spaces

    def properties(
        self, entity_id: str, terms: Iterable[Statement], statements: Iterable[Statement] = ()
    ) -> dict[str, Any]:
        """Node properties for terms given in order of precedence.

        The statements are read only for an IRI with no label.
        """
        texts: dict[str, list[str]] = {}
        for term in terms:
            texts.setdefault(term.property, []).append(term.value.text)
        shown: dict[str, Any] = {}
        for name, choices in self._choices.items():
            for choice in choices:
                if choice in texts:
                    shown[name] = texts[choice][0]
                    if len(texts[choice]) == 1:
                        del texts[choice]
                    break
        if "label" not in shown and not self.is_wiki_id(entity_id):
            is_iri = ":" in entity_id
            shown["label"] = (
                name_of(entity_id, statements, self._languages) if is_iri else entity_id
            )
        if "label" in shown:
            shown["label"] = shown["label"][:LONGEST_LABEL]
            shown["label_key"] = label_key(shown["label"])
        if aliases := [text for name in self._aliases for text in texts.pop(name, ())]:
            shown["aliases"] = list(dict.fromkeys(aliases))
        if "popularity" in texts and (number := finite_number(texts["popularity"][0])) is not None:
            shown["popularity"] = number
            del texts["popularity"]
        if texts:
            shown["terms"] = canonical_json(texts)
        return shown


def label_key(label: str) -> str:
    """What the index of names holds. A label itself may be too long for one."""
    return label[:200].casefold().strip()
