"""The default predictor: a network over the graph of groups, blended with simple rates."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
