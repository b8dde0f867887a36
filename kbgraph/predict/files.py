"""A predictor in a model file: its arrays as tensors, and the rest as JSON in the header."""

from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import astuple, replace

from kbgraph.graph.timeline import FOREVER, Checks, Facts, Timeline
from kbgraph.model_files import UnusableModel, read_model_file, write_model_file
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.peers import Peers
from kbgraph.predict.predictor import Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.trained import TrainedModel, predictor_type
from kbgraph.settings.predict import ModelKind


class _Kind(msgspec.Struct):
    kind: ModelKind


def save_model(model: TrainedModel, path: Path, runtime: Runtime) -> None:
    arrays: dict[str, np.ndarray] = {}

    def set_aside(array: np.ndarray) -> str:
        arrays[key := str(len(arrays))] = array
        return key

    text = msgspec.json.encode(model, enc_hook=set_aside).decode()
    # One sentence model's vectors mean nothing to another.
    write_model_file(
        path, arrays, {"embedder": runtime.embedder.name, "model": text, "layout": "2"}
    )


def load_model(path: Path, runtime: Runtime) -> TrainedModel:
    arrays, header, has_checksum = read_model_file(path)
    try:
        model = _decode(header["model"], arrays)
        if model.kind == "paper" and header["embedder"] != runtime.embedder.name:
            raise UnusableModel(path, "the sentence model under [topics] has changed")
        if isinstance(model.predictor, Blend) and "layout" not in header:
            model = replace(model, predictor=_without_links_and_topics(model.predictor))
        if not (has_checksum or _predicts(model.predictor, runtime)):
            raise UnusableModel(path)
    except (msgspec.DecodeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise UnusableModel(path) from error
    return model


def _decode(text: str, arrays: dict[str, np.ndarray]) -> TrainedModel:
    """The kind is read first, since only the paper's model needs PyTorch."""
    kind = msgspec.json.decode(text, type=_Kind).kind
    of_kind = msgspec.defstruct(
        "Saved", [("predictor", predictor_type(kind))], bases=(TrainedModel,)
    )
    model = msgspec.json.decode(text, type=of_kind, dec_hook=lambda _, key: arrays[key])
    return TrainedModel(*astuple(model))


def _without_links_and_topics(blend: Blend) -> Blend:
    """The first layout had these two kinds of group, off by default, as its last two features."""
    network, *simple = blend.parts
    groups = network.vocabulary.groups
    kept = [i for i, name in enumerate(groups) if not name.startswith(("link|", "topic|"))]
    *by_group, log_base = astuple(network.peers)
    network = replace(
        network,
        vocabulary=replace(network.vocabulary, groups=[groups[i] for i in kept]),
        peers=Peers(*[*(table[kept] for table in by_group), log_base]),
        weights={k: w if k == "attribute" else w[:-2] for k, w in network.weights.items()},
    )
    return replace(blend, parts=(network, *simple))


def _predicts(predictor: Predictor, runtime: Runtime) -> bool:
    """Try it on one made-up entity, which shows whether its arrays fit together."""
    zero = np.zeros(1, np.int64)
    facts, checks = (
        Facts(zero, zero, zero, zero, zero, zero + FOREVER),
        Checks(zero, zero, zero > 0),
    )
    timeline = Timeline(["Q1"], ["label"], ["text"], {}, facts, checks)
    with np.errstate(all="ignore"):
        return bool(np.isfinite(predictor.predict(timeline, zero, runtime).log_rate).all())
