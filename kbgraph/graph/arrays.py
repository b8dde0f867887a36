"""The kinds of NumPy array that the packages pass to each other."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]
Vectors = Floats  # one row for each text, or for each topic
