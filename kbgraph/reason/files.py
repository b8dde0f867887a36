"""A masked model in a model file: its weights, and its vocabulary in the header."""

from pathlib import Path
from typing import TypeVar

import msgspec
import torch

from kbgraph.model_files import UnusableModel, read_model_file, write_model_file
from kbgraph.reason.facts.suggester import Suggester
from kbgraph.reason.stories.kinds import AnyStoryModel
from kbgraph.reason.training import seeded

MaskedModel = TypeVar("MaskedModel", bound=AnyStoryModel | Suggester)


def save_model(model: AnyStoryModel | Suggester, path: Path, source: str = "") -> None:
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
        model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    except (msgspec.DecodeError, KeyError, RuntimeError) as error:
        raise UnusableModel(path) from error
    model.eval()
    return model
