"""Which entities will change: features, models, validation and scores."""

import warnings

import lazy_loader

# PyG sets off both, and neither is anything that a user can act on.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
