"""From entities to names: every way to call each entity, and how likely that name means it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import exp, log
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from kbgraph.demand.guess import id_numbers
from kbgraph.demand.linking.evidence import NAME_WEIGHTS, NameEvidence
from kbgraph.demand.linking.short_forms import last_name, short_forms
from kbgraph.demand.linking.words import GRAMMAR, fold, is_unspaced, split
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

FormKind = Literal["label", "alias", "shortened", "surname"]


class NamedEntity(NamedTuple):
    """An entity as the linker sees it."""

    id: str
    labels: Sequence[str]
    aliases: Sequence[str] = ()
    description: str = ""
    neighbours: Sequence[str] = ()  # the labels of entities that it links to
    popularity: float = 0
    links_in: int = 0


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


def collect_names(
    entities: Sequence[NamedEntity], frequency: Mapping[str, float]
) -> Iterator[tuple[str, IndexedName]]:
    """Every name of the entities, with its key."""
    forms = list_forms(entities)
    if not forms:
        return
    likelier = log(min(max(_FITTED_SIZE / len(entities), 1), _MOST_LIKELIER))
    # A last word is only a guess at a surname, and gains less.
    scores = np.array([likelier / 2 if form.kind == "surname" else likelier for form in forms])
    scores += name_evidence(entities, forms) @ NAME_WEIGHTS
    by_key: dict[str, list[int]] = defaultdict(list)
    for row in np.argsort(-scores, kind="stable").tolist():
        by_key[forms[row].key].append(row)
    in_prose = Counter(word for entity in entities for word in split(entity.description))
    # Lower case marks an ordinary word only as far as the graph capitalises its other names.
    capitalised_share = 1 - sum(form.text.islower() for form in forms) / len(forms)

    for key, rows in by_key.items():
        best: dict[int, float] = {}
        for row in rows[:_MOST_NAMESAKES]:
            best.setdefault(forms[row].entity, float(scores[row]))
        senses = [
            Sense(
                entities[i].id,
                score,
                _context(entities[i], frequency) if len(best) > 1 else frozenset(),
            )
            for i, score in best.items()
        ]
        lower = in_prose[key] + sum(forms[row].text.islower() for row in rows)
        uses = len(rows) + sum(in_prose[word] for word in {key, key.title(), key.upper()})
        spellings = list(dict.fromkeys(forms[row].spelling for row in rows))
        score = log(sum(map(exp, best.values())))
        surname_only = all(forms[row].kind == "surname" for row in rows)
        yield (
            key,
            IndexedName(spellings, senses, score, capitalised_share * lower / uses, surname_only),
        )


def list_forms(entities: Sequence[NamedEntity]) -> list[SurfaceForm]:
    forms = []
    for position, entity in enumerate(entities):
        seen = {""}
        for kind, text in _texts(entity):
            if (spelling := " ".join(map(fold, split(text)))) not in seen:
                seen.add(spelling)
                forms.append(SurfaceForm(position, kind, text, spelling))
    return forms


def name_evidence(entities: Sequence[NamedEntity], forms: Sequence[SurfaceForm]) -> Doubles:
    """A row for each form, with the columns of NameEvidence."""
    popularity = np.array([entity.popularity for entity in entities], dtype=np.float64)
    known = np.isfinite(popularity) & (popularity > 0)
    popularity[known] = _relative(np.append(_USUAL_POPULARITY, popularity[known]))[1:]
    popularity[~known] = 0
    of_entities = zip(
        popularity.tolist(),
        _relative([entity.links_in for entity in entities]).tolist(),
        _relative([len(entity.aliases) for entity in entities]).tolist(),
        _relative(id_numbers([entity.id for entity in entities])).tolist(),
        strict=True,
    )
    signals, size = list(of_entities), log(max(len(entities), _FITTED_SIZE))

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


def _relative(counts: Sequence[float] | Doubles) -> Doubles:
    logs = np.log1p(np.asarray(counts, dtype=np.float64))
    return np.asarray(logs - logs.mean())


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
