"""The masked Transformer: hidden slots of stories, and missing facts of the knowledge base."""

import lazy_loader

from kbgraph.pytorch import importing_pytorch

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = importing_pytorch("`reason`")(_load)
