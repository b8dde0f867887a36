"""The default model's two heads.

The entity head scores a change of any kind. The attribute head gives each attribute a rate of its
own, and their sum is a second opinion on the entity. Its weights are shared by all attributes, so
the two heads have under a hundred between them.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from kbgraph.graph.arrays import Floats
from kbgraph.predict.default.features import Features

if TYPE_CHECKING:
    from torch import Tensor

Array = TypeVar("Array", Floats, "Tensor")


class Inputs(NamedTuple, Generic[Array]):
    entity: Array  # rows, features
    attribute: Array  # rows, features, attributes; the first feature is whether it is held
    log_base: Array  # rows, attributes


def inputs_of(features: Features) -> Inputs[Floats]:
    entity, attribute = (np.stack([*columns.values()], 1) for columns in features[:2])
    # Dates speak of single attributes, so their lift counts in full before any training.
    log_base = features.log_base + features.attribute.get("time/lift", np.float32(0))
    return Inputs(entity, attribute, log_base)


def forward(weights: Mapping[str, Array], inputs: Inputs[Array]) -> tuple[Array, Array]:
    """Each entity's score, and the log rate of each of its attributes.

    Training gives it tensors and prediction NumPy's arrays, so it uses only what both have.
    """
    centred = inputs.entity - weights["mean"]
    scaled = centred / weights["spread"]
    from_entity = scaled @ weights["entity_to_attribute"]
    both = weights["attribute"].T @ inputs.attribute + from_entity[:, :, None]
    # The second column is for the difference between changing an attribute and gaining it.
    attributes = inputs.log_base + both[:, 0] + (inputs.attribute[:, 0] - 0.5) * both[:, 1]
    return scaled @ weights["entity"] + centred @ weights["prior"], attributes


def opinion(weights: Mapping[str, Floats], inputs: Inputs[Floats]) -> tuple[Floats, Floats]:
    """The two heads' mean score for each entity, and each attribute's share in it."""
    entity, attributes = forward(weights, inputs)
    highest = attributes.max(axis=1, keepdims=True)
    rates = np.exp(attributes - highest)
    total = rates.sum(axis=1, keepdims=True)
    return (entity + (highest + np.log(total))[:, 0]) / 2, rates / total
