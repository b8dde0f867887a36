"""Which of an entity's terms says what it is about."""

import msgspec
import regex

from kbgraph.phrases import shortened
from kbgraph.store.learned.topics import Described

_LONGEST_SHORT_TEXT = 600
_KINDS = ("summary", "description", "label")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


def text_of(entity: Described, language: str) -> str:
    """Its summary, description or label in our language; failing those, in any; else nothing."""
    terms = msgspec.json.decode(entity.terms or "{}", type=dict[str, list[str]])
    texts = {attribute.lower(): values[0] for attribute, values in terms.items() if values}
    plain = (entity.summary, entity.description, entity.label)
    for kind, text in zip(_KINDS, plain, strict=True):
        if found := (texts.get(f"{kind}@{language.lower()}") or text or "").strip():
            return found
    foreign = (texts[a] for kind in _KINDS for a in sorted(texts) if a.startswith(f"{kind}@"))
    return next(foreign, "").strip()


def short_text(entity: Described, language: str) -> str:
    """Its name and what it is, for a retriever to return."""
    name = (entity.label or "").strip() or entity.id
    about = text_of(entity, language)
    text = " ".join((name if about in ("", name) else f"{name}: {about}").split())
    return shortened(text, _LONGEST_SHORT_TEXT)


def mostly_latin(texts: list[str]) -> bool:
    return sum(bool(_OTHER_SCRIPT.search(text)) for text in texts) <= len(texts) / 2
