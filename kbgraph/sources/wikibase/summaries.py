"""Summaries from the intros of Wikipedia articles."""

from collections.abc import Iterable, Iterator

from kbgraph.graph import Entity
from kbgraph.graph.keep import wikipedia_site
from kbgraph.sources.wikibase.api import Api, batches
from kbgraph.sources.wikibase_json import term

EXTRACTS = 20  # in one request


def add_summaries(wikipedia: Api, language: str, entities: Iterable[Entity]) -> Iterator[Entity]:
    """Give each entity its intro. One whose intro did not come is dropped, lest it lose its old."""
    sitelink = f"sitelink@{wikipedia_site(language)}"
    waiting = []
    for entity in entities:
        if title := next((t.value.text for t in entity.terms if t.property == sitelink), None):
            waiting.append((title, entity))
        else:
            yield entity
    for batch in batches(waiting, EXTRACTS):
        titles = dict.fromkeys(title for title, _ in batch)
        pages = wikipedia.pages(titles, prop="extracts", exintro=1, explaintext=1, redirects=1)
        for title, entity in batch:
            page = pages.get(title)
            if page and page.redirected:  # its target, such as a list, is about something else
                yield entity
            elif page and (page.missing or page.invalid or page.extract is not None):
                if intro := (page.extract or "").strip():
                    entity.terms.append(term(f"summary@{language}", intro))
                yield entity
