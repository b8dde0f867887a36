"""A masked model in a model file: its weights, and its vocabulary in the header."""

import logging
from pathlib import Path
from typing import TypeVar

import msgspec
import torch

from kbgraph.model_files import UnusableModel, read_model_file, write_model_file
from kbgraph.reason.facts.model import FactModel
from kbgraph.reason.stories.kinds import AnyStoryModel
from kbgraph.reason.training import seeded

log = logging.getLogger(__name__)

_FIRST_TABLE = "model.network.entities"

MaskedModel = TypeVar("MaskedModel", bound=AnyStoryModel | FactModel)


def save_model(model: AnyStoryModel | FactModel, path: Path, source: str = "") -> None:
    """`source` names what it was trained on, for a model that must not outlive that."""
    names = msgspec.json.encode([model.roles, model.words]).decode()
    weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    write_model_file(path, weights, {"source": source, "names": names})


def load_model(kind: type[MaskedModel], path: Path, source: str = "") -> MaskedModel | None:
    """None if there is no model, or only one of another source."""
    if not path.exists():
        return None
    weights, header, _ = read_model_file(path)
    try:
        if header["source"] != source:
            return None
        with seeded(0):  # a new module draws its first weights
            model = kind(*msgspec.json.decode(header["names"], type=tuple[list[str], list[str]]))
        state = {name: torch.from_numpy(array) for name, array in weights.items()}
        if isinstance(model, FactModel) and _FIRST_TABLE in state:
            state = _upgraded(model, state)
        model.load_state_dict(state)
    except (msgspec.DecodeError, KeyError, RuntimeError) as error:
        raise UnusableModel(path) from error
    model.eval()
    return model


def _upgraded(model: FactModel, state: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The first models of a graph have the same factorised head, which then answers alone."""
    log.info("This model reads no qualifiers. `kbgraph reason train` makes one that does.")
    return model.state_dict() | {
        "network.entities": state[_FIRST_TABLE],
        "network.rotations": state["model.network.rotations"],
        "network.words": torch.zeros_like(model.network.words),
        "blend.direct.weight": torch.eye(*model.blend.direct.weight.shape),
    }
