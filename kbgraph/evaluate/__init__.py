"""Replays, metrics and the report."""

import lazy_loader

from kbgraph.pytorch import importing_pytorch

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = importing_pytorch("Evaluation")(_load)
