"""Declared subsets of a source: what they hold, and keeping that true."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
