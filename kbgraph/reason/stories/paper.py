"""The model of Kaneda, Okada and Mori: BERT over a story's triples, taken as they are."""

from collections.abc import Iterator, Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from kbgraph.devices import choose_device
from kbgraph.graph.stories import Story
from kbgraph.reason.encoder import PADDING, Passages, SlotEncoder
from kbgraph.reason.stories.slots import Questions, Slots, cut_into_passages, role_names
from kbgraph.reason.training import TrainingOptions, fast_products, fit, shares

EPOCHS = 40
WIDTH = 64
MASKED = 0.15


class PaperStoryModel(nn.Module):
    """`words` are the ids of every scene and thing. The number after the last is the mask."""

    def __init__(self, roles: list[str], words: list[str]) -> None:
        super().__init__()
        self.roles, self.words = roles, words
        self.numbers = {iri: number for number, iri in enumerate(words)}
        self.node = nn.Parameter(torch.randn(len(words) + 1, WIDTH) * 0.1)
        self.relation = nn.Parameter(torch.randn(len(roles) + 1, WIDTH) * 0.1)
        self.triple = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.LayerNorm(WIDTH))
        self.encoder = SlotEncoder(WIDTH, layers=2, reach=0)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
            for _ in ("scene", "relation", "tail")
        )

    @classmethod
    def trained(cls, stories: Sequence[Story], options: TrainingOptions) -> Self:
        roles = role_names(stories)
        tables = [Slots(story, roles) for story in stories]
        model = cls(roles, sorted({iri for slots in tables for iri in slots.numbers}))
        model._fit(tables, options)
        return model

    @torch.no_grad()
    def forward(self, slots: Slots, questions: Questions) -> Tensor:
        """The log probability of each of the story's things. A virtual scene's id is masked."""
        nodes = self._nodes(slots)
        passages = slots.question_passages(slots.triples, questions)
        tails = nodes[passages.values].masked_fill(passages.masked, len(self.words))
        triples = torch.stack(
            [nodes[len(slots.things) + passages.scenes], passages.roles, tails], 2
        )
        answers = self.heads[2](self._encode(triples, passages)[passages.masked])
        things = nodes[: len(slots.things)]
        scores = (answers @ self.node[things].T).masked_fill(things == len(self.words), -torch.inf)
        return scores.log_softmax(1)  # type: ignore[no-any-return]

    def _nodes(self, slots: Slots) -> Tensor:
        return torch.tensor([self.numbers.get(iri, len(self.words)) for iri in slots.numbers])

    def _encode(self, triples: Tensor, passages: Passages) -> Tensor:
        tables = (self.node, self.relation, self.node)
        parts = map(embedding, triples.unbind(2), tables)
        angles = torch.arange(triples.shape[1])[:, None] * torch.logspace(0, -4, WIDTH // 2)
        places = torch.cat([angles.sin(), angles.cos()], 1).to(triples.device)
        return self.encoder(self.triple(torch.cat(list(parts), 2)) + places, passages)  # type: ignore[no-any-return]

    def _fit(self, tables: list[Slots], options: TrainingOptions) -> None:
        device = choose_device(options.device)
        self.to(device)
        parts = []
        for slots in tables:
            nodes, (scenes, roles, values) = self._nodes(slots), slots.triples.T
            parts.append(torch.stack([nodes[len(slots.things) + scenes], roles, nodes[values]], 1))
        triples = torch.cat(parts).to(device)
        masks = triples.new_tensor([len(self.words), len(self.roles), len(self.words)])
        # Each head chooses among what has been seen in its place.
        choices = [column.unique() for column in triples.T]

        def losses() -> Iterator[tuple[Tensor, float]]:
            for rows, share in shares(cut_into_passages([len(part) for part in parts]).split(8)):
                present, whole = (rows != PADDING).to(device), triples[rows]
                masked = (torch.rand_like(whole, dtype=torch.float) < MASKED) & present[..., None]
                scenes, roles, tails = whole.unbind(2)
                passages = Passages(scenes, roles, tails.where(present, PADDING), masked[..., 2])
                loss = torch.zeros((), device=device)
                with fast_products(device):
                    states = self._encode(torch.where(masked, masks, whole), passages)
                    for place, table in enumerate((self.node, self.relation, self.node)):
                        asked = masked[..., place]
                        scores = (
                            self.heads[place](states[asked]) @ embedding(choices[place], table).T
                        )
                        answers = torch.searchsorted(choices[place], whole[..., place][asked])
                        loss = loss + cross_entropy(scores, answers, reduction="sum")
                yield loss / masked.sum().clamp(min=1), share

        optimiser = torch.optim.AdamW(self.parameters(), lr=4e-3, weight_decay=0.1, fused=True)
        fit(self, [optimiser], losses, options.epochs or EPOCHS, options.minutes)
        self.cpu()
