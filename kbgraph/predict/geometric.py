"""What is used of PyG. Importing it sets off a warning that no user can act on."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    from torch_geometric.data import Data
    from torch_geometric.nn import GCNConv

__all__ = ["Data", "GCNConv"]
