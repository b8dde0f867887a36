"""Whether PyTorch and the libraries on top of it are there. The small install leaves them out."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from kbgraph.errors import NoPyTorch

_PACKAGES = ("torch", "torch-geometric", "sentence-transformers")


def has_pytorch() -> bool:
    """Imports nothing, since importing them takes seconds."""
    try:
        return all(find_spec(name.replace("-", "_")) for name in _PACKAGES)
    except ModuleNotFoundError:  # from a host program's import hook
        return False


def require_pytorch(work: str) -> None:
    if not has_pytorch():
        raise NoPyTorch(
            f"{work} needs PyTorch, which the small install leaves out. To add it "
            f"({', '.join(_PACKAGES)}: up to 5 GB), run this in a clone of kbgraph: "
            f"{shlex.quote(sys.executable)} -m pip install ."
        )


@contextmanager
def importing_pytorch(work: str) -> Iterator[None]:
    """Around the import of a module that may need it."""
    try:
        yield
    except ModuleNotFoundError:
        require_pytorch(work)
        raise
