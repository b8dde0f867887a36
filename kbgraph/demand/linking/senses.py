"""From entities to names: every way to call each entity, and how likely that name means it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import exp, log
from typing import Literal, NamedTuple

import numpy as np
from more_itertools import chunked
from msgspec import Struct

from kbgraph.demand.guess import id_numbers
from kbgraph.demand.linking.evidence import (
    NAME_WEIGHTS,
    SUBSET_ANY,
    SUBSET_CLASS,
    SUBSET_NUMBER,
    NameEvidence,
)
from kbgraph.demand.linking.short_forms import last_name, short_forms
from kbgraph.demand.linking.words import GRAMMAR, fold, is_unspaced, split
from kbgraph.graph import is_id
from kbgraph.graph.arrays import Doubles

LONGEST_NAME = 120
_MOST_NAMESAKES = 8
# The weights were fitted on graphs at least this large. Each entity of a smaller one is that much
# likelier to be the one meant, up to a point.
_FITTED_SIZE = 10_000
_MOST_LIKELIER = 100
# In sitelinks. It gives a graph's only popularity something to be compared with.
_USUAL_POPULARITY = 30
# Only what is this widely linked is known by its initials.
_LINKS_FOR_INITIALS = 10
_NAMES_AT_ONCE = 20_000

FormKind = Literal["label", "alias", "shortened", "surname"]
# A "listed" entity is only in a file of names. A "gone" one was deleted or merged, and has none.
Standing = Literal["tracked", "mentioned", "listed", "gone"]


class NamedEntity(NamedTuple):
    """An entity as the linker sees it."""

    id: str
    labels: Sequence[str]
    aliases: Sequence[str] = ()
    description: str = ""
    neighbours: Sequence[str] = ()  # the labels of entities that it links to
    popularity: float = 0
    links_in: int = 0
    standing: Standing = "tracked"
    merged_into: str = ""
    is_property: bool = False  # its name says what a question asks, and not of what
    listed: bool = False  # in a file of names, whatever its standing


# Gives the same entities with their `neighbours`. Only those with namesakes need them.
AddNeighbours = Callable[[list[NamedEntity]], list[NamedEntity]]


class Norms(Struct):
    """What is usual in a graph. Names that are added later are scored against the same."""

    size: int
    # Means of logarithms.
    popularity: float
    links_in: float
    aliases: float
    id_number: float
    capitalised_share: float
    tracked_capitals: float  # the same, of the labels of tracked entities
    untracked_share: float


class Sense(Struct, array_like=True, gc=False):
    """One entity that a name may mean. Namesakes carry the words that tell them apart."""

    id: str
    score: float
    context: frozenset[str]


class IndexedName(Struct, array_like=True, gc=False):
    spellings: list[str]  # folded, with the spaces that its key leaves out
    senses: list[Sense]  # likeliest first
    score: float  # of its meaning any of them
    lower_case: float  # the share of its uses in the graph that are not capitalised
    surname_only: bool


class SurfaceForm(Struct, gc=False):
    """One way to call one entity."""

    entity: int
    kind: FormKind
    text: str
    spelling: str

    @property
    def key(self) -> str:
        return self.spelling.replace(" ", "")


def norms_of(entities: Sequence[NamedEntity], forms: Sequence[SurfaceForm]) -> Norms:
    named = [entity for entity in entities if entity.standing != "gone" and not entity.is_property]
    tracked = [entity for entity in named if entity.standing == "tracked"]
    popularity = np.array([_USUAL_POPULARITY, *(entity.popularity for entity in named)])
    return Norms(
        size=len(named),
        popularity=_mean_log(popularity[np.isfinite(popularity) & (popularity > 0)]),
        links_in=_mean_log([entity.links_in for entity in named]),
        aliases=_mean_log([len(entity.aliases) for entity in named]),
        id_number=_mean_log(id_numbers([entity.id for entity in named])),
        capitalised_share=1 - sum(form.text.islower() for form in forms) / max(len(forms), 1),
        tracked_capitals=1 - sum(map(_is_lower, tracked)) / max(len(tracked), 1),
        untracked_share=(len(named) - len(tracked)) / max(len(named), 1),
    )


def collect_names(
    entities: Sequence[NamedEntity],
    forms: Sequence[SurfaceForm],
    norms: Norms,
    frequency: Mapping[str, float],
    add_neighbours: AddNeighbours,
    *,
    all_contexts: bool = False,
) -> Iterator[tuple[str, IndexedName]]:
    """Every name of the entities, with its key. `all_contexts` expects namesakes elsewhere."""
    if not forms:
        return
    likelier = log(min(max(_FITTED_SIZE / max(norms.size, 1), 1), _MOST_LIKELIER))
    # A last word is only a guess at a surname, and gains less.
    scores = np.array([likelier / 2 if form.kind == "surname" else likelier for form in forms])
    scores += name_evidence(entities, forms, norms) @ NAME_WEIGHTS
    if norms.untracked_share:
        scores += norms.untracked_share * _in_a_subset(entities, forms, norms)
    by_key: dict[str, list[int]] = defaultdict(list)
    for row in np.argsort(-scores, kind="stable").tolist():
        by_key[forms[row].key].append(row)
    in_prose = Counter(word for entity in entities for word in split(entity.description))

    for names in chunked(by_key.items(), _NAMES_AT_ONCE):
        meant = [_best_scores(rows, forms, scores) for _, rows in names]
        namesakes = list({i for best in meant if all_contexts or len(best) > 1 for i in best})
        described = add_neighbours([entities[i] for i in namesakes])
        contexts = {i: _context(e, frequency) for i, e in zip(namesakes, described, strict=True)}
        for (key, rows), best in zip(names, meant, strict=True):
            told_apart = all_contexts or len(best) > 1
            senses = [
                Sense(entities[i].id, score, contexts[i] if told_apart else frozenset())
                for i, score in best.items()
            ]
            own = [forms[row] for row in rows]
            lower = in_prose.get(key, 0) + sum([form.text.islower() for form in own])
            uses = len(own) + sum([in_prose.get(w, 0) for w in {key, key.title(), key.upper()}])
            spellings = list({form.spelling: None for form in own})
            score = log(sum(map(exp, best.values())))
            surname_only = all(form.kind == "surname" for form in own)
            # Lower case marks an ordinary word only as far as the graph capitalises other names.
            lower_case = norms.capitalised_share * lower / uses
            yield key, IndexedName(spellings, senses, score, lower_case, surname_only)


def _best_scores(
    rows: list[int], forms: Sequence[SurfaceForm], scores: Doubles
) -> dict[int, float]:
    """By entity, of the forms that share a name. The rows come best first."""
    best: dict[int, float] = {}
    for row in rows[:_MOST_NAMESAKES]:
        best.setdefault(forms[row].entity, scores.item(row))
    return best


def list_forms(entities: Sequence[NamedEntity]) -> list[SurfaceForm]:
    forms = []
    for position, entity in enumerate(entities):
        if entity.is_property:
            continue
        seen = {""}
        for kind, text in _texts(entity):
            if (spelling := " ".join(map(fold, split(text)))) not in seen:
                seen.add(spelling)
                forms.append(SurfaceForm(position, kind, text, spelling))
    return forms


def name_evidence(
    entities: Sequence[NamedEntity], forms: Sequence[SurfaceForm], norms: Norms
) -> Doubles:
    """A row for each form, with the columns of NameEvidence."""
    popularity = np.array([entity.popularity for entity in entities], dtype=np.float64)
    known = np.isfinite(popularity) & (popularity > 0)
    popularity[known] = np.log1p(popularity[known]) - norms.popularity
    popularity[~known] = 0
    ids = [entity.id for entity in entities]
    numbered = list(map(is_id, ids))
    of_entities = zip(
        popularity.tolist(),
        (np.log1p([entity.links_in for entity in entities]) - norms.links_in).tolist(),
        (np.log1p([len(entity.aliases) for entity in entities]) - norms.aliases).tolist(),
        np.where(numbered, np.log1p(id_numbers(ids)) - norms.id_number, 0).tolist(),
        strict=True,
    )
    signals, size = list(of_entities), log(max(norms.size, _FITTED_SIZE))

    def evidence(form: SurfaceForm) -> NameEvidence:
        entity, surname = entities[form.entity], form.kind == "surname"
        label = next(iter(entity.labels), "")
        # Chinese and Japanese have no case, and an alias in them is often the label translated.
        unspaced = is_unspaced(form.text)
        alias = form.kind == "alias" and not unspaced
        return NameEvidence(
            1,
            size,
            *signals[form.entity],
            alias=alias,
            part_of_label=alias and form.text in label,
            shortened=form.kind == "shortened",
            surname=surname,
            surname_in_large_graph=surname * (size - log(_FITTED_SIZE)),
            lower_case=(label if unspaced else form.text).islower(),
            acronym=form.text.isupper(),
        )

    row = np.dtype((np.float64, len(NameEvidence._fields)))
    return np.fromiter(map(evidence, forms), row, len(forms))


def _in_a_subset(
    entities: Sequence[NamedEntity], forms: Sequence[SurfaceForm], norms: Norms
) -> Doubles:
    """Classes and years come along with the facts of others, and are seldom what is asked about."""
    is_class = np.array([_is_lower(entity) for entity in entities])[[form.entity for form in forms]]
    is_number = np.array([form.text.isdigit() for form in forms])
    return np.asarray(
        SUBSET_ANY + SUBSET_CLASS * norms.tracked_capitals * is_class + SUBSET_NUMBER * is_number
    )


def _is_lower(entity: NamedEntity) -> bool:
    return next(iter(entity.labels), "").islower()


def _mean_log(counts: Sequence[float] | Doubles) -> float:
    return float(np.log1p(counts).mean()) if len(counts) else 0


def _texts(entity: NamedEntity) -> Iterator[tuple[FormKind, str]]:
    labels = [label for label in entity.labels if len(label) <= LONGEST_NAME]
    for label in labels:
        yield "label", label
    for alias in entity.aliases:
        if len(alias) <= LONGEST_NAME:
            yield "alias", alias
    for label in labels:
        for short in short_forms(label, initials=entity.links_in >= _LINKS_FOR_INITIALS):
            yield "shortened", short
        if last := last_name(label):
            yield "surname", last


def _context(entity: NamedEntity, frequency: Mapping[str, float]) -> frozenset[str]:
    words = map(fold, split(" ".join([*entity.labels[:1], entity.description, *entity.neighbours])))
    return frozenset(word for word in words if frequency.get(word, 0) < GRAMMAR)
