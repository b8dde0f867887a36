"""Paths of links, written as in SPARQL, and the entities that lie on them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kbgraph.errors import InputError
from kbgraph.graph.entities import is_id
from kbgraph.graph.ids import bare_id

ANY = "*"
LONGEST = 200  # tokens in a path

_TOKEN = re.compile(r"<[^<>]+>|[\w:.-]+|\S")
_PROPERTY = re.compile(r"(?i)(?:\S*[/:])?(P[1-9][0-9]*)")
_START = 0


class Links(NamedTuple):
    """Where an entity leads."""

    targets: Sequence[tuple[str, str]] = ()  # of its best statements, each after its property
    merged_into: str | None = None


# For each of these ids that exists, its links.
Look = Callable[[list[str]], Mapping[str, Links]]


class Walked(NamedTuple):
    ids: set[str]
    stopped: bool  # at the limit


class _Part(NamedTuple):
    """A piece of a path, as the steps with which it can begin and end."""

    first: set[int]
    last: set[int]
    optional: bool = False


class Paths:
    """A step is one property at one place in a path. Each is known by its number."""

    def __init__(self, texts: Iterable[str], depth: int | None = None) -> None:
        if depth is not None and depth < 1:
            raise InputError("Give a --depth of 1 or more.")
        self._depth = depth
        self._steps = [""]
        self._after = defaultdict[int, set[int]](set)
        for self._text in texts:
            self._tokens = _TOKEN.findall(self._text[: 100 * LONGEST])[::-1]
            if len(self._tokens) > LONGEST:
                raise self._refusal(f"it has over {LONGEST} parts")
            before = len(self._steps)
            path = self._choice()
            if self._tokens:
                raise self._refusal(f"{self._tokens[-1]!r} is out of place")
            self._after[_START] |= path.first
            if depth and len(self._steps) == before + 1:  # one link, as many times as is asked
                self._join(path, path)

    @property
    def properties(self) -> set[str]:
        """Those that it follows. ANY among them stands for all."""
        return set(self._steps[1:])

    def walk(self, roots: Collection[str], look: Look, limit: int) -> Walked:
        """The roots and all that lies on a path from one, nearest first, up to `limit` more."""
        found: set[str] = set()
        asked, most, stopped = set(roots), len(roots) + limit, False
        front = {(root, _START) for root in roots}
        seen, length = set(front), 0
        while front:
            ahead: set[tuple[str, int]] = set()
            while front:  # a merge is no link, so its target belongs to the same round
                links = look(sorted({key for key, _ in front}))
                found |= links.keys()
                standing = [(links[key], step) for key, step in front if key in links]
                if length != self._depth:
                    ahead.update(place for each in standing for place in self._onward(*each))
                front = {(its.merged_into, step) for its, step in standing if its.merged_into}
                front -= seen
                seen |= front
            new = sorted({key for key, _ in ahead} - asked, key=lambda key: (len(key), key))
            room = most - len(asked)
            asked.update(new[:room])
            stopped |= len(new) > room
            front, length = {place for place in ahead - seen if place[0] in asked}, length + 1
            seen |= front
        return Walked(found, stopped)

    def _onward(self, links: Links, step: int) -> list[tuple[str, int]]:
        return [
            (target, following)
            for following in self._after[step]
            for name, target in links.targets
            if self._steps[following] in (ANY, bare_id(name))
        ]

    def _choice(self) -> _Part:
        part = self._sequence()
        while self._take("|"):
            other = self._sequence()
            optional = part.optional or other.optional
            part = _Part(part.first | other.first, part.last | other.last, optional)
        return part

    def _sequence(self) -> _Part:
        part = self._repeated()
        while self._take("/"):
            rest = self._repeated()
            self._join(part, rest)
            part = _Part(
                part.first | rest.first if part.optional else part.first,
                part.last | rest.last if rest.optional else rest.last,
                part.optional and rest.optional,
            )
        return part

    def _repeated(self) -> _Part:
        part = self._link()
        if sign := self._take("*", "+", "?"):
            if sign != "?":
                self._join(part, part)
            return part._replace(optional=part.optional or sign != "+")
        return part

    def _link(self) -> _Part:
        if self._take("("):
            part = self._choice()
            if not self._take(")"):
                raise self._refusal("a bracket is not closed")
            return part
        token = self._tokens.pop() if self._tokens else ""
        if token in ("^", "!"):
            raise self._refusal(f"only links that lead onward can be followed, and not {token}")
        if not (token == ANY or token[1:] or token.isalnum()):
            raise self._refusal(f"a property is missing{f' before {token!r}' if token else ''}")
        match = _PROPERTY.fullmatch(name := token.strip("<>"))
        self._steps.append(match[1].upper() if match else name)
        return _Part({len(self._steps) - 1}, {len(self._steps) - 1})

    def _join(self, part: _Part, rest: _Part) -> None:
        for step in part.last:
            self._after[step] |= rest.first

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in wanted else None

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"The path {self._text[:80]!r} cannot be followed: {cause}. "
            "Write it like P19, 'P31/P279*' or '*', in quotes."
        )

    def require_wiki_properties(self) -> None:
        if odd := sorted(name for name in self.properties if name != ANY and not is_id(name)):
            raise InputError(
                f"{odd[0][:80]!r} is not a property id. Write a path like 'P31/P279*', in quotes."
            )
        if items := sorted(name for name in self.properties if name.startswith("Q")):
            raise InputError(f"{items[0]} is an item. A path is made of properties, such as P31.")


def best_links(statements: Iterable[tuple[str, str, str | None]]) -> list[tuple[str, str]]:
    """From each statement's property, rank and target: those of the best rank that have one."""
    statements = list(statements)
    preferred = {name for name, rank, _ in statements if rank == "preferred"}
    return [
        (name, target)
        for name, rank, target in statements
        if target and rank == ("preferred" if name in preferred else "normal")
    ]
