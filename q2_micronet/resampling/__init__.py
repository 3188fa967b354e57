"""What goes through a study many times: the group test, and stability."""

import numpy as np

# What one job makes of its share of the permutations or splits: arrays by name, which an artifact can hold.
type Batch = dict[str, np.ndarray]
