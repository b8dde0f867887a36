"""Bring the graph's topics up to date, redoing only what changed."""

import logging
import random
import secrets
from typing import NamedTuple

import msgspec
from more_itertools import sliced
from xxhash import xxh3_64_intdigest

from kbgraph.errors import InputError, KbgraphError
from kbgraph.progress import task
from kbgraph.settings.topics import TopicSettings
from kbgraph.store.database import Database
from kbgraph.store.learned import topics as store
from kbgraph.topics.clustering import FIT_SAMPLE, Elbow, elbow
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.encoders import ENGLISH
from kbgraph.topics.naming import split_words
from kbgraph.topics.texts import mostly_latin, text_of
from kbgraph.topics.tree import NO_TEXT, Topic, grow, place

_FORMAT = 1
_CHUNK = 20_000
# New topics are sought once the texts placed since the last fit come to this share of all.
_NEWS_FOR_A_FIT = 0.2

log = logging.getLogger(__name__)


class TopicFit(msgspec.Struct, kw_only=True):
    """The clustering that the graph's topics come from. It is stored in the graph."""

    format: int
    model: str
    k: int | None  # as the user gave it
    # Part of each entity's fingerprint, so that a new fit makes every placement out of date.
    salt: int
    tree: list[Topic] = []
    elbow: Elbow | None = None
    placed_since: int = 0
    done: str = ""  # the graph's `names` token and our language, when all were last in place


class _Survey(NamedTuple):
    with_text: list[str]
    out_of_date: list[str]


def read_fit(db: Database) -> TopicFit | None:
    stored = store.read_fit(db)
    if stored is None:
        return None
    if msgspec.json.decode(stored)["format"] != _FORMAT:
        raise KbgraphError("Another version made these topics. Run `kbgraph topics --refit`.")
    return msgspec.json.decode(stored, type=TopicFit)


def update_topics(
    db: Database, settings: TopicSettings, embedder: Embedder, k: int | None, refit: bool
) -> None:
    """Place new and reworded entities. Another k or model, or `refit`, starts afresh."""
    fit = None if refit else read_fit(db)
    if not fit or fit.model != embedder.name or k not in (None, fit.k):
        fit = TopicFit(format=_FORMAT, model=embedder.name, k=k, salt=secrets.randbits(63))
    state = f"{store.names_token(db)} {settings.language}"
    if fit.done == state:
        log.info("No text has changed since the last run.")
        return

    survey = _survey(db, settings.language, fit.salt)
    fit.placed_since += len(survey.out_of_date)
    much_is_new = fit.placed_since >= _NEWS_FOR_A_FIT * len(survey.with_text)
    if survey.with_text and (not fit.tree or (much_is_new and fit.k is None)):
        _grow(db, settings, embedder, fit, survey.with_text)

    # Saved before any entity moves, so that a run which is cut short can be taken up again.
    fit.done = ""
    store.write_fit(db, msgspec.json.encode(fit).decode())
    store.write_topics(db, msgspec.to_builtins([NO_TEXT, *fit.tree]))
    _place(db, settings.language, embedder, fit, survey.out_of_date)
    store.count_members(db)
    fit.done = state
    store.write_fit(db, msgspec.json.encode(fit).decode())
    log.info("Entities placed in topics: %s", f"{len(survey.out_of_date):,}")


def _survey(db: Database, language: str, salt: int) -> _Survey:
    survey = _Survey([], [])
    for entity in store.read_all(db):
        text = text_of(entity, language)
        if text:
            survey.with_text.append(entity.id)
        if entity.fingerprint != _fingerprint(entity.id, text, salt):
            survey.out_of_date.append(entity.id)
    return survey


def _grow(
    db: Database, settings: TopicSettings, embedder: Embedder, fit: TopicFit, ids: list[str]
) -> None:
    sample = random.Random(settings.seed).sample(ids, min(FIT_SAMPLE, len(ids)))
    texts = [text_of(entity, settings.language) for entity in store.read_some(db, sample)]
    if fit.k and fit.k > (distinct := len(set(texts))):
        raise InputError(f"There are too few distinct texts for that. Give --k {distinct} or less.")
    if embedder.name == ENGLISH and not mostly_latin(texts):
        log.warning('These texts are not English. Set, say, language = "zh" under [topics].')
    vectors = embedder.embed(texts)
    fit.elbow = elbow(vectors, settings.seed)
    words = split_words(texts, settings.language)
    fit.tree = grow(fit.tree, vectors, words, fit.k or fit.elbow.k, settings.seed)
    fit.placed_since = 0


def _place(db: Database, language: str, embedder: Embedder, fit: TopicFit, ids: list[str]) -> None:
    with task("Placing entities", total=len(ids)) as advance:
        for page in sliced(ids, _CHUNK):
            entities = store.read_some(db, page)
            texts = {entity.id: text_of(entity, language) for entity in entities}
            topics = place(fit.tree, embedder.embed(list(texts.values())))
            fingerprints = [_fingerprint(id, text, fit.salt) for id, text in texts.items()]
            store.write_placements(db, list(texts), topics, fingerprints)
            advance(len(entities))


def _fingerprint(entity_id: str, text: str, salt: int) -> int:
    return xxh3_64_intdigest(f"{entity_id} {text}".encode(), salt) >> 1  # Neo4j's are signed.
