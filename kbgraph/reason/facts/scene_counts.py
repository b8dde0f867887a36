"""What counting says about a candidate for a slot, from the scenes that share its other slots."""

import numpy as np
from numpy import ndarray

from kbgraph.graph.sparse import incidence
from kbgraph.reason.encoder import PADDING
from kbgraph.reason.facts.arrays import Lookup, cells, hashed, reduced
from kbgraph.reason.facts.graph import FactGraph, Questions

FEATURES = 7


class SceneCounts:
    def __init__(self, facts: FactGraph) -> None:
        scenes, places = np.nonzero(facts.values != PADDING)
        named = incidence(scenes, facts.values[scenes, places], len(facts), len(facts.entities))
        self.company = (named.T @ named).tocsr()
        self.company.sort_indices()
        self.casts = Lookup((hashed(facts.values) * (facts.values != PADDING)).sum(1))
        index, cues = _cues(facts.questions)
        self.cases, self.hits = Lookup(cues), Lookup(hashed(cues, facts.questions.answers[index]))

    def nearby(self, questions: Questions) -> ndarray:
        """(questions, entities): the share of the given that each has been in a scene with."""
        rows, places = np.nonzero(questions.given)
        given = incidence(
            rows, questions.values[rows, places], len(questions.places), self.company.shape[0]
        )
        shares: ndarray = ((given / given.sum(1)[:, None]) @ self.company.minimum(1)).toarray()
        return shares

    def support(self, questions: Questions) -> tuple[ndarray, ndarray, ndarray]:
        """For each given slot: its question, the scenes that have it with the role that is asked
        for, and how many of those have this answer."""
        index, cues = _cues(questions)
        return (
            index,
            self.cases.count(cues),
            self.hits.count(hashed(cues, questions.answers[index])),
        )

    def features(self, questions: Questions) -> ndarray:
        """(questions, FEATURES), for questions that have a candidate in place of the answer."""
        index, cases, hits = self.support(questions)
        given, answers = questions.values[questions.given], questions.answers[index]
        met, sure = cells(self.company, given, answers), hits / (cases + 1)
        most = reduced(
            np.maximum, index, [sure, -sure, -met, given == answers], len(questions.places)
        )
        means = reduced(np.add, index, [met.clip(max=1)], len(most)) / np.bincount(index)[:, None]
        cast = self.casts.count((hashed(questions.values) * (questions.values != PADDING)).sum(1))
        return np.column_stack(
            [
                np.log1p(abs(most) * [100, 100, 1, 2]),
                2 * means,
                np.log1p(2 * cast),
                np.log(np.bincount(index)),
            ]
        )


def _cues(questions: Questions) -> tuple[ndarray, ndarray]:
    """Each given slot's question, and a key of that slot with the role that is asked for."""
    index, places = np.nonzero(questions.given)
    slots = questions.roles[index, places], questions.values[index, places]
    return index, hashed(*slots, questions.asked[index])
