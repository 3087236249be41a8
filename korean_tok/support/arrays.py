"""Names for the kinds of numpy array that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
ByteArray = NDArray[np.uint8]
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]
