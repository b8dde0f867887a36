"""Keep a Neo4j copy of an encyclopedia fresh where its users look.

What is slow to import is listed in its package's `__init__.pyi`, and loads when first used. So
`kbgraph --help` does not wait for the Neo4j driver, nor `status` for PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
