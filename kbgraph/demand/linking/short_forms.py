"""How people shorten a label. Many graphs have no aliases to say so."""

import re
from collections.abc import Iterator

# "The Beatles", "Mercury (planet)", "Paris, Texas", "Liverpool F.C."
_EXTRA = re.compile(r"^The | \(.*\)$|, .*$|(?<=[a-z]) (?:[A-Z]\.?[A-Z]\.?|Inc\.?|Ltd\.?)$")
_SUBTITLE = re.compile(r".*(?::| –) (?:The )?(.+ .+)")
_MIDDLE_INITIALS = re.compile(r"(\w+)(?: [A-Z]\.)+( \w+)")
_BEFORE_OF = re.compile(r"([A-Z]\w+ [A-Z]\w+) of [A-Z]\w+")
_LAST_WORD = re.compile(r"(?:[^\s:]+ ){1,3}(\S{3,})")
# New Mexico is not Mexico, whether or not the graph knows of Mexico.
_ANOTHER_PLACE = re.compile(r"(?:New|(?:North|South|East|West)(?:ern)?|Central|Upper|Lower) \S+")


def short_forms(label: str, *, initials: bool) -> Iterator[str]:
    core = _EXTRA.sub("", label)
    if core != label:
        yield core
    for pattern in _SUBTITLE, _MIDDLE_INITIALS, _BEFORE_OF:
        if match := pattern.fullmatch(core):
            yield "".join(match.groups())
    letters = [word[0] for word in core.split() if word[0].isupper()]
    if initials and 2 <= len(letters) <= 4:
        yield "".join(letters)


def last_name(label: str) -> str | None:
    """The last word of a short proper name: Einstein, Steelers."""
    core = _EXTRA.sub("", label)
    match = None if _ANOTHER_PLACE.fullmatch(core) else _LAST_WORD.fullmatch(core)
    return match[1] if match and label[0].isupper() and match[1][0].isupper() else None
