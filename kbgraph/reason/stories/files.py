"""Reads scene graphs in the RDF of the Knowledge Graph Reasoning Challenge, a story to a file."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph as rdf

from kbgraph.errors import InputError
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.stories import MISSING_SCENE, Scene, Story, Thing
from kbgraph.sources.files import open_text
from kbgraph.sources.rdf.limits import parse_within_limits

SUFFIXES = (".ttl", ".nt", ".n3", ".rdf")
SCENE_KINDS = {"Situation", "Statement", "Thought", "Talk"}
# Counting compares every scene of a story with every other.
MAX_SCENES = 2000

_NUMBERED = re.compile(r"([0-9]{1,9})([a-z]?)")
_MISSPELT = {"hadPredicate": "hasPredicate", "next_to": "nextTo"}

_RdfTerm = rdf.NamedNode | rdf.BlankNode | rdf.Literal | rdf.Triple
_Description = dict[tuple[str, _RdfTerm], None]  # a set that keeps the file's order


def story_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)


def read_story_files(paths: Iterable[Path]) -> list[Story]:
    stories: dict[str, Story] = {}
    for path in paths:
        files = story_files(path)
        if not files:
            raise InputError(f"{path} holds no stories: give files ending {', '.join(SUFFIXES)}.")
        for file in files:
            if file.stem in stories:
                raise InputError(f"Two files name the story {file.stem}: rename one, or drop it.")
            stories[file.stem] = read_story(file)
    return list(stories.values())


def local_name(iri: str) -> str:
    """The last part of an IRI. Names in the real files hold `&#39;`, whose `#` starts nothing."""
    return re.split(r"/|(?<!&)#", iri)[-1]


def read_story(path: Path) -> Story:
    nodes = _parse(path)
    typed = [iri for iri, node in nodes.items() if SCENE_KINDS.intersection(_kinds(node))]
    numbers = {
        iri: (int(match[1]), match[2])
        for iri in typed
        if (match := _NUMBERED.fullmatch(local_name(iri)))
    } or {iri: (number, "") for number, iri in enumerate(typed, 1)}
    if not numbers:
        raise InputError(f"{path} has no scenes: type them as Situation, Statement or Thought.")
    if len(numbers) > MAX_SCENES:
        raise InputError(f"{path} has over {MAX_SCENES:,} scenes: split it into several stories.")

    scenes = [
        Scene(
            iri,
            local_name(iri),
            numbers[iri][0],
            _kinds(nodes[iri]),
            _links(nodes[iri]),
            _texts(nodes[iri]),
        )
        for iri in sorted(numbers, key=lambda iri: (numbers[iri], iri))
    ]
    things: dict[str, Thing] = {}
    waiting = [target for scene in scenes for _, target in scene.links]
    while waiting:
        iri = waiting.pop()
        if iri not in numbers and iri not in things:
            things[iri] = _thing(iri, nodes.get(iri, {}))
            waiting += [target for _, target in things[iri].links]
    if any(len(iri) > MAX_KEY_LENGTH for iri in (*numbers, *things)):
        raise InputError(f"{path} has an IRI of over {MAX_KEY_LENGTH:,} characters: shorten it.")
    return Story(path.stem, scenes, [things[iri] for iri in sorted(things)])


def _parse(path: Path) -> dict[str, _Description]:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a story: give a file ending {', '.join(SUFFIXES)}.")
    nodes: dict[str, _Description] = defaultdict(dict)
    syntax = rdf.RdfFormat.from_extension(path.suffix[1:].lower())
    try:
        with open_text(path) as file:
            text = io.BytesIO(file.read().encode())
        for quad in parse_within_limits(text.read, syntax, str(path), path.resolve().as_uri()):
            # NFKC turns the full-width m of `whom`, as four real scenes spell it, into a plain one.
            role = unicodedata.normalize("NFKC", local_name(quad.predicate.value))
            nodes[_iri(quad.subject)][_MISSPELT.get(role, role), quad.object] = None
    except SyntaxError as error:
        raise InputError(f"{path} is not valid RDF: {error.msg}") from error
    return nodes


def _thing(iri: str, node: _Description) -> Thing:
    name = local_name(iri)
    kinds = _kinds(node) or ([MISSING_SCENE] if _NUMBERED.fullmatch(name) else [])
    return Thing(iri, name, kinds, _links(node), _texts(node))


def _iri(term: _RdfTerm) -> str:
    return term.value if isinstance(term, rdf.NamedNode) else str(term)


def _kinds(node: _Description) -> list[str]:
    return sorted({local_name(_iri(term)) for role, term in node if role == "type"})


def _links(node: _Description) -> list[tuple[str, str]]:
    return sorted(
        (role, _iri(term))
        for role, term in node
        if role != "type" and not isinstance(term, rdf.Literal)
    )


def _texts(node: _Description) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for role, term in node:
        if isinstance(term, rdf.Literal):
            key = f"{role}@{term.language}" if term.language else role
            texts.setdefault(key, []).append(term.value)
    return texts
