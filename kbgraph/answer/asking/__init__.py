"""`ask`: from a question to the entities that it may mean, and to their facts, best first."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
