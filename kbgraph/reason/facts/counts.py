"""What counting says about each candidate value of an entity's property.

A trait is a role with its value, such as "citizen of France". Entities that share rare traits are
alike, and a trait that often comes with another is a rule.
"""

import numpy as np
import torch
from torch import Tensor

from kbgraph.reason.facts.graph import FactGraph, chunks, co_occurrence, incidence

FEATURES = 16


class FactCounts:
    def __init__(self, facts: FactGraph) -> None:
        self.facts = facts
        size = len(facts.entities)
        owners, roles, values = facts.both_ways(facts.triples).T
        self.keys, traits = (roles * size + values).unique(return_inverse=True)
        self.traits = incidence(owners, traits, size, len(self.keys))
        self.holders = self.traits.T.tocsr()
        self.neighbours = incidence(owners, values, size, size)
        self.degree = self.traits.sum(1).clip(1)[:, None]
        self.commonness = self.holders.sum(1).clip(1)[:, None]
        self.rarity = 1 / np.log1p(self.commonness)
        self.length = np.sqrt(self.traits @ self.rarity).clip(0.1)
        # Of the pairs of entities that are linked in one role, the share also linked in another.
        pairs = (owners * size + values).unique(return_inverse=True)[1]
        self.rules = co_occurrence(pairs, roles, facts.role_count)

    def support(self, triples: Tensor) -> Tensor:
        """For stated triples: how surely the owner's other traits imply it, at best and on average,
        and how surely they imply another value instead. The owner itself is counted nowhere."""
        size = len(self.facts.entities)
        support = torch.zeros(len(triples), 3)
        for role, rows in chunks(triples[:, 1], size):
            owners, _, values = triples[rows].T
            index, traits = self.traits[owners.numpy()].nonzero()
            used, traits = np.unique(traits, return_inverse=True)
            in_role = (self.keys // size == role).nonzero()[:, 0]
            together = self.holders[in_role.numpy()] @ self.holders[used].T
            stated = torch.searchsorted(self.keys[in_role], role * size + values).numpy()[index]
            agreeing = together[stated, traits] - 1
            others = (self.keys[used] // size != role).numpy()[traits]
            scale = others / (self.commonness[used, 0][traits] + 1)
            rival = together.max(0).toarray()[traits] - 1 - agreeing
            table = torch.from_numpy(np.column_stack([agreeing * scale, rival * scale])).float()
            places, found = torch.from_numpy(index).long(), torch.zeros(len(rows), 3)
            for column, (source, how) in enumerate([(0, "amax"), (0, "mean"), (1, "amax")]):
                found[:, column].scatter_reduce_(0, places, table[:, source], how)
            support[rows] = found
        return support

    def features(self, owners: Tensor, role: int, candidates: Tensor) -> Tensor:
        """(owners, candidates, FEATURES), in memory of about owners x statements."""
        facts, size = self.facts, len(self.facts.entities)
        in_role = facts.slots[facts.slots[:, 1] == role]
        given = incidence(in_role[:, 2], in_role[:, 0], size, size)  # value, owner
        asked = owners.numpy()
        known = given[:, asked]

        own = self.traits[asked].T
        alike = (self.holders.T @ own.multiply(self.rarity)).toarray()
        alike = alike / self.length / self.length[asked].T
        alike[asked, np.arange(len(asked))] = 0
        peers = (given.sum(0) > 0)[:, None]
        # How often each trait of the owner comes with each value, and each trait of a candidate
        # with being one of the owner's values.
        forward = given @ (self.holders.T @ own.multiply(1 / (self.commonness + 2))).toarray()
        backward = (self.traits.T @ known).multiply(1 / (self.commonness + 2))
        shared = self.neighbours.T @ self.neighbours[asked].T.multiply(self.degree**-0.5)
        linked = torch.zeros(len(owners), size)
        index, slots = facts.known(owners)
        linked.view(-1).scatter_reduce_(
            0, index * size + slots[:, 2], self.rules[slots[:, 1], role], "amax"
        )
        tables = [
            *(given @ (w := alike**power * peers) / (w.sum(0) + 1e-9) for power in (2, 6)),
            forward / self.degree[asked].T,
            *((self.holders.T @ backward.power(power)).toarray() / self.degree for power in (1, 3)),
            (self.holders.T @ backward.power(6)).toarray() ** 0.5,
            shared.toarray(),
            alike,
            linked.T.numpy(),
        ]
        shares = [torch.from_numpy(table).T.gather(1, candidates).float() for table in tables]

        roles = torch.tensor(role)
        counts = [
            facts.frequency(candidates, roles),
            facts.span(candidates)[1],
            facts.span(candidates, roles)[1],
            facts.span(owners, roles)[1][:, None].expand_as(candidates),
            facts.span(owners)[1][:, None].expand_as(candidates),
        ]
        columns = [
            *((1000 * share).log1p() / 3 for share in shares),
            *(count.log1p() / 2 for count in counts),
            (counts[0] == 0).float(),
            (10 / (counts[1] + 1)).clamp(max=2),
        ]
        return torch.stack(columns, 2)
