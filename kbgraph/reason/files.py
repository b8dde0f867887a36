"""A model as one safetensors file: its weights, and its vocabulary as JSON in the header."""

from pathlib import Path
from typing import TypeVar

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from kbgraph.errors import KbgraphError
from kbgraph.reason.facts.suggester import Suggester
from kbgraph.reason.stories.model import StoryModel
from kbgraph.reason.stories.paper import PaperStoryModel

FORMAT = "1"

Model = TypeVar("Model", bound=StoryModel | PaperStoryModel | Suggester)


def save_model(
    model: StoryModel | PaperStoryModel | Suggester, path: Path, source: str = ""
) -> None:
    """`source` names what it was trained on, for a model that must not outlive that."""
    vocabulary = msgspec.json.encode([model.roles, model.words]).decode()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(
        model.state_dict(), partial, {"format": FORMAT, "source": source, "names": vocabulary}
    )
    partial.replace(path)


def load_model(kind: type[Model], path: Path, source: str = "") -> Model | None:
    """None if there is no model, or only one of another format or source."""
    if not path.exists():
        return None
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
        if (header.get("format"), header.get("source")) != (FORMAT, source):
            return None
        model = kind(*msgspec.json.decode(header["names"], type=tuple[list[str], list[str]]))
        model.load_state_dict(load_file(path))
    except (SafetensorError, msgspec.DecodeError, KeyError, RuntimeError) as error:
        raise KbgraphError(f"The model {path} is damaged. Run `kbgraph reason train`.") from error
    model.eval()
    return model
