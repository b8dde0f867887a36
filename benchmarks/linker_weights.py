"""Fit the linker's weights, and print them for kbgraph/demand/evidence.py.

    python -m benchmarks.linker_weights $KBGRAPH_DATA

Only the even lines of each set of questions are read. Each candidate phrase is a choice between
its name's senses and "no entity", fitted by multinomial logistic regression on two graphs: one
with aliases and popularity, and one with links.
"""

import random
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.linking import questions, read_entities
from kbgraph.demand.linking.evidence import NameEvidence, PhraseEvidence
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.linker import Linker, choose_mentions
from kbgraph.demand.linking.senses import list_forms, name_evidence, norms_of
from kbgraph.settings.demand import DemandSettings

GRAPHS = {"queries/catalog.csv.gz": 1.0, "history/notable/2001-04-25.csv.gz": 0.5}
# Small sets count for more, and the one whose entities are mostly outside the graphs for less.
SETS = {
    "webqsp": 1,
    "mintaka-en": 2,
    "qald10-zh": 5,
    "yerd-trec": 2,
    "mintaka-ja": 0.2,
    "simplequestions": 0.3,
}
# Real typos are few, so this share of the questions is seen again with a synthetic one.
MISSPELT = 0.5


def misspell(word, rng):
    i = rng.randrange(1, len(word) - 1)
    vowel = rng.choice([j for j in range(1, len(word)) if word[j] in "aeiouy"] or [i])
    letter = rng.choice("aeioulnrst")
    return rng.choice(
        [
            word[:i] + word[i + 1 :],
            word[:i] + letter + word[i:],
            word[:i] + letter + word[i + 1 :],
            word[:i] + word[i + 1] + word[i] + word[i + 2 :],
            word[:i] + word[i] + word[i:],
            word[:vowel] + rng.choice("aeiouy") + word[vowel + 1 :],
        ]
    )


class Choices:
    """The candidate phrases of questions in one graph, each as (evidence, is right) by sense."""

    def __init__(self, entities):
        self.index = NameIndex.build(entities, DemandSettings().languages)
        self.linker = Linker(self.index, DemandSettings())
        forms = list_forms(entities)
        self.of_name = {}
        for form, row in zip(
            forms, name_evidence(entities, forms, norms_of(entities, forms)), strict=True
        ):
            self.of_name.setdefault((form.key, entities[form.entity].id), row)

    def of_question(self, text, gold, rng):
        if not (query := self.linker.read(text)):
            return
        mentions = self.linker.candidates(query)
        right = [mention for mention in mentions if self._may_be(mention, gold)]
        for mention in mentions:
            if not any(_hides(other, mention) for other in right):
                yield self._senses(query, mention, gold)
        words = [w for m in choose_mentions(right) for w in query.texts[m.start : m.end] if w[3:]]
        if words and rng.random() < MISSPELT:
            word = rng.choice(words)
            # People who misspell a name tend to write another name that they know.
            slips = {misspell(word, rng) for _ in range(rng.choice([1, 10]))} - {word} or {word}
            slip = max(sorted(slips), key=lambda w: self.index.vocabulary.get(w.lower(), 0))
            query = self.linker.read(text.replace(word, slip, 1))
            for mention in self.linker.candidates(query):
                if mention.evidence.edits and mention not in mentions:
                    yield self._senses(query, mention, gold)

    def _may_be(self, mention, gold):
        return any(sense.id in gold for sense in self.index.name(mention.key).senses)

    def _senses(self, query, mention, gold):
        around = query.folded[: mention.start] + query.folded[mention.end :]
        return [
            (
                [*self.of_name[mention.key, s.id], *mention.evidence, len(s.context & set(around))],
                s.id in gold,
            )
            for s in self.index.name(mention.key).senses
        ]


def _hides(longer, mention):
    overlaps = longer.start < mention.end and mention.start < longer.end
    return overlaps and longer.end - longer.start > mention.end - mention.start


def fit(choices, importance):
    evidence = np.array([row for senses in choices for row, _ in senses], dtype=float)
    right = np.array([is_right for senses in choices for _, is_right in senses], dtype=float)
    choice = np.repeat(np.arange(len(choices)), [len(senses) for senses in choices])
    none_right = np.bincount(choice, right) == 0

    def loss(weights):
        odds = np.exp(np.clip(evidence @ weights, -40, 40))
        total, truth = 1 + np.bincount(choice, odds), none_right + np.bincount(choice, odds * right)
        pull = np.r_[0, 0, weights[2:]]
        slope = importance[choice] * odds * (1 / total[choice] - right / truth[choice])
        return importance @ np.log(total / truth) + pull @ pull / 2, evidence.T @ slope + pull

    return minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="L-BFGS-B").x


def main(data):
    rng, choices, importance = random.Random(0), [], []
    for path, graph_weight in GRAPHS.items():
        graph = Choices(read_entities(data / path))
        for name, set_weight in SETS.items():
            for question in questions(data, name)[1::2]:
                gold = {*question["entities"], *question["not_in_catalog"]}
                choices += graph.of_question(question["query"], gold, rng)
            importance += [graph_weight * set_weight] * (len(choices) - len(importance))
    *weights, context = fit(choices, np.array(importance)).round(2).tolist()
    split = len(NameEvidence._fields)
    print(f"NAME_WEIGHTS = {NameEvidence(*weights[:split])}")
    print(f"PHRASE_WEIGHTS = {PhraseEvidence(*weights[split:])}")
    print(f"CONTEXT_WEIGHT = {context}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
