"""Anderson (1965) acceleration of a fixed-point iteration, in the form of Walker and Ni (2011)."""

from collections import deque

import numpy as np

from tailorcat.arrays import Floats

MEMORY = 12


class Anderson:
    def __init__(self) -> None:
        self._past: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)

    def forget(self) -> None:
        self._past.clear()

    def extrapolate(self, point: Floats, image: Floats, weights: Floats) -> Floats:
        """The mix of recent images whose mix of weighted steps is shortest. All four arrays have one shape."""
        self._past.append((image.ravel(), (image - point).ravel()))
        images, steps = (np.array(part) for part in zip(*self._past, strict=True))
        steps *= weights.ravel()
        changes = steps[-1] - steps[:-1]
        products = changes @ changes.T
        ridge = np.diag(1e-8 * products.diagonal() + 1e-12)
        shares = np.linalg.solve(products + ridge, changes @ steps[-1])
        return np.asarray(image - (shares @ (images[-1] - images[:-1])).reshape(image.shape))
