"""Any model as one safetensors file: named arrays, a header of texts, and a checksum of both."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kbgraph.disk import replacing
from kbgraph.errors import KbgraphError

# Format 1 has no checksum.
_FORMAT, _READABLE = "2", ("1", "2")
# No sound weight or count comes near this, and a third of all garbled floats exceed it.
_LARGEST = 1e12


class UnusableModel(KbgraphError):
    def __init__(self, path: Path, cause: str = "it is damaged") -> None:
        command = "reason train" if path.name.startswith("reason-") else "train"
        super().__init__(f"Cannot use the model {path}: {cause}. Run `kbgraph {command}`.")


class ModelFile(NamedTuple):
    arrays: dict[str, np.ndarray]
    header: dict[str, str]
    has_checksum: bool


def write_model_file(path: Path, arrays: dict[str, np.ndarray], header: dict[str, str]) -> None:
    if not _plausible(arrays):
        raise KbgraphError("Training diverged, so its model was not saved. Try another seed.")
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = header | {"format": _FORMAT}
    with replacing(path, private=True) as draft:
        draft.write_bytes(save(arrays, header | {"checksum": _checksum(arrays, header)}))


def read_model_file(path: Path) -> ModelFile:
    if not path.is_file():
        raise UnusableModel(path, "it is missing")
    try:
        with safe_open(path, "numpy") as file:
            header, names = file.metadata() or {}, file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, TypeError, ValueError) as error:  # also types that NumPy lacks
        raise UnusableModel(path) from error
    checksum = header.pop("checksum", None)
    if header.get("format", _FORMAT) not in _READABLE:
        raise UnusableModel(path, "it is damaged, or in another format")
    intact = checksum == _checksum(arrays, header) if checksum else header.get("format") == "1"
    if not (intact and _plausible(arrays)):
        raise UnusableModel(path)
    return ModelFile(arrays, header, bool(checksum))


def _checksum(arrays: dict[str, np.ndarray], header: dict[str, str]) -> str:
    described = {
        name: (array.dtype.name, array.shape, xxhash.xxh3_128_hexdigest(array.tobytes()))
        for name, array in arrays.items()
    }
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode([header, described], order="sorted"))


def _plausible(arrays: dict[str, np.ndarray]) -> bool:
    """NaN fails the comparison too."""
    floats = (array for array in arrays.values() if array.dtype.kind == "f")
    return all((np.abs(array) < np.float32(_LARGEST)).all() for array in floats)
