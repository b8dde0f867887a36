"""Answer a question: link it, rank the facts, count it, and refetch what is stale."""

import logging
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import cast

from more_itertools import take, unique_everseen

from kbgraph.answer.asking.fit import Fitter, Gist
from kbgraph.answer.asking.guesses import Guess, guess
from kbgraph.answer.asking.ranking import OPEN_QUESTIONS, Candidate, Ranked, rank
from kbgraph.answer.facts import fact_rows
from kbgraph.demand.linking.linker import LONGEST_QUERY, Link
from kbgraph.demand.linking.live import live_linker
from kbgraph.demand.questions import count_question
from kbgraph.errors import InputError
from kbgraph.graph.times import from_seconds
from kbgraph.phrases import labelled, shortened
from kbgraph.refresh.on_demand.refetcher import Refetcher
from kbgraph.results import FactRow
from kbgraph.store.read import facts
from kbgraph.store.read.entities import count_tracked
from kbgraph.store.read.facts import Lead, Subject
from kbgraph.store.waiting import in_thread
from kbgraph.workspace import Row, Workspace

MOST_ROWS = 1000

_TYPES_FOR_A_HUB, _FIT_BEHIND = 4, 0.15
# What belongs to the name. Left in, the "of" of "capital of Norvia" would ask for `capital of`.
_BEFORE = re.compile(r"https?://\S*$|\bof\s+(the\s+)?$", re.IGNORECASE)
_AFTER = re.compile(r"^['’]s\b")

log = logging.getLogger(__name__)


class Answer(list[FactRow]):
    """A list of facts, best first. Its `notes` say what was guessed, or may be out of date."""

    def __init__(self, rows: Iterable[Row], notes: Iterable[str]) -> None:
        super().__init__(cast(Iterable[FactRow], rows))
        self.notes = list(notes)


def ask(workspace: Workspace, question: str, top: int) -> Answer:
    found = answer(workspace, question, top)
    for note in found.notes:
        log.warning("%s", note)
    return found


def answer(workspace: Workspace, question: str, top: int) -> Answer:
    question, settings = _checked(question, top), workspace.settings.ask
    linker = live_linker(workspace)
    links = linker.links(question, scan := linker.scan(question))
    guesses = guess(linker, question, scan, links)
    candidates = _candidates(workspace, question, guesses, top)
    ranked = rank(candidates)
    meant = {each.subject.id: each.subject for each in candidates if each.guess.is_linked}
    meant |= {each.about.subject.id: each.about.subject for each in ranked[:1]}
    named = {*meant, *(link.id for link in links)} if settings.count_demand else ()
    counting = in_thread(partial(count_question, workspace, named))  # its commits wait for the disk
    refetcher = workspace.shared(Refetcher)
    stale = refetcher.stale(list(meant.values()))
    notes = [_age_note(workspace, meant[key], why) for key, why in refetcher.refetch(stale).items()]
    is_current = not stale

    def best() -> list[Lead | Subject]:
        nonlocal candidates, ranked, is_current
        if not is_current:
            resolve = live_linker(workspace).index.resolve  # it may have been merged meanwhile
            again = [each._replace(id=resolve(each.id) or each.id) for each in guesses]
            ranked = rank(candidates := _candidates(workspace, question, again, top))
        is_current = False
        # A fact that joins two of the entities is ranked twice, and each source may give it.
        copies = max((len(each.checked_by) for each in meant.values()), default=1) or 1
        return take(copies * top, unique_everseen((each.what for each in ranked), _identity))

    rows = fact_rows(workspace.db, best)
    counting.result()
    if stale:
        notes += _deleted_notes(meant.values(), candidates)
    if not any(subject.tracked for subject in meant.values()):
        notes += _untracked_notes(workspace, links, linker.link(question).unmatched)
    return Answer(rows[:top], [*notes, *_cautions(question, ranked)])


def _checked(question: str, top: int) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError('Give a question as text, such as "Where was Douglas Adams born?"')
    if len(question) > LONGEST_QUERY:
        raise InputError(f"The question is over {LONGEST_QUERY:,} characters. Shorten it.")
    if not (isinstance(top, int) and 1 <= top <= MOST_ROWS):
        raise InputError(f"Give a --top from 1 to {MOST_ROWS:,}.")
    return question.encode(errors="replace").decode()  # a shell can pass what is not text


def _candidates(
    workspace: Workspace, question: str, guesses: Sequence[Guess], top: int
) -> list[Candidate]:
    db, today, fitter = workspace.db, workspace.now().date(), workspace.shared(Fitter)
    by_id = {each.id: each for each in reversed(guesses)}
    if not (subjects := facts.read_subjects(db, list(reversed(by_id)))):
        return []
    texts = {subject.id: _gist(question, by_id[subject.id]) for subject in subjects}
    gists, leads = fitter.gists(texts.values()), facts.read_leads(db, subjects, today)

    def candidate(subject: Subject, gist: Gist, own: list[Lead]) -> Candidate:
        names = (name for lead in own for name in (lead.name, *lead.classes))
        fits = fitter.fits(gist, [*names, *OPEN_QUESTIONS])
        return Candidate(by_id[subject.id], subject, gist.text, own, fits)

    found = [
        candidate(each, gists[texts[each.id]], [lead for lead in leads if lead.about == each.id])
        for each in subjects
    ]
    least = max(each.best_fit for each in found) - _FIT_BEHIND
    for place, hub in enumerate(found):
        if hub.subject.is_hub:
            best = fitter.best_types(gist := gists[hub.gist], _TYPES_FOR_A_HUB)
            types = {key: name for fit, key, name in best if fit >= least}
            more = facts.read_more_leads(db, hub.subject, types, top, today)
            found[place] = candidate(
                hub.subject, gist, [*unique_everseen(hub.leads + more, _identity)]
            )
    return found


def _gist(question: str, named: Guess) -> str:
    rest = _BEFORE.sub("", question[: named.start]) + _AFTER.sub("", question[named.end :])
    return (
        " ".join(rest.split()).rstrip("?？ ") if any(map(str.isalnum, rest)) else OPEN_QUESTIONS[0]
    )


def _identity(what: Lead | Subject) -> str:
    return what.ref if isinstance(what, Lead) else what.id


def _age_note(workspace: Workspace, subject: Subject, reason: str) -> str:
    checked = from_seconds(subject.checked_at or 0)
    hours = (workspace.now() - checked) / timedelta(hours=1)
    age = f"{hours / 24:,.0f} days" if hours >= 48 else f"{hours:.1f} hours"
    return (
        f"{_named(subject)} may be out of date: it was last checked on "
        f"{checked:%Y-%m-%d}, {age} ago. {reason}"
    )


def _deleted_notes(before: Iterable[Subject], after: Sequence[Candidate]) -> Iterator[str]:
    kept = {key for each in after if each.subject.tracked for key, _ in each.subject.nodes}
    for subject in before:
        if subject.tracked and subject.id not in kept:
            yield f"{_named(subject)} has been deleted at its source."


def _untracked_notes(
    workspace: Workspace, links: Sequence[Link], unmatched: Sequence[str]
) -> Iterator[str]:
    if not count_tracked(workspace.db):
        yield "The graph is empty. Run `kbgraph load` first."
        return
    for link in links:
        yield (
            f"{link.text!r} matched {_named(link)}, which is not tracked, so the "
            f"copy has no facts of its own. To track it: kbgraph load --ids {shlex.quote(link.id)}"
        )
    if not links:
        what = f" {', '.join(map(repr, unmatched))} matched no name." * bool(unmatched)
        yield (
            f"The question names nothing that is tracked.{what} `kbgraph query find --param "
            "name=WORDS` searches the names, and `kbgraph load --ids ID` tracks an entity."
        )


def _named(entity: Subject | Link) -> str:
    return labelled(entity.label and shortened(entity.label, 100), entity.id)


def _cautions(question: str, ranked: Sequence[Ranked]) -> Iterator[str]:
    for _, (named, subject, *_), what in ranked[:1]:
        name = _named(subject)
        if named.is_respelt or not named.is_linked:
            yield f"{question[named.start : named.end]!r} was taken to mean {name}."
        if subject.is_hub and isinstance(what, Lead) and what.incoming:
            yield f"Many statements point at {name}, so these may be only some. Cypher gives all."
