"""Text embeddings, and the topics that they cluster into."""

import numpy as np
from numpy.typing import NDArray

# One row for each text, or for each topic.
Vectors = NDArray[np.float32]
