"""The GRBF paper's six tables: its settings (Table 1) and its results (Table 2)."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Benchmark(NamedTuple):
    name: str
    nodes: tuple[int, int, int]
    generations: int
    published: dict[str, float]
    """The paper's mean share of test rows classified correctly, in percent, by unit."""

    def read(self, folder: Path) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The inputs and classes in NAME.csv: a header, then numbers, with the class last."""
        table = np.loadtxt(folder / f"{self.name}.csv", delimiter=",", skiprows=1)
        return table[:, :-1], table[:, -1].astype(np.intp)


UNITS = ("grbf", "rbf", "product", "sigmoid")
BENCHMARKS = tuple(
    Benchmark(name, nodes, generations, dict(zip(UNITS, published, strict=True)))
    for name, nodes, generations, published in [
        ("card", (1, 2, 3), 50, (87.94, 76.69, 87.50, 87.71)),
        ("german", (2, 3, 4), 300, (74.33, 71.69, 71.24, 73.07)),
        ("glass", (7, 8, 9), 500, (68.93, 64.91, 65.16, 67.67)),
        ("ionosphere", (3, 4, 5), 300, (93.75, 90.42, 91.15, 92.61)),
        ("newthyroid", (1, 1, 4), 100, (97.10, 95.00, 96.85, 94.88)),
        ("zoo", (2, 3, 3), 400, (94.93, 75.07, 94.80, 92.67)),
    ]
)
