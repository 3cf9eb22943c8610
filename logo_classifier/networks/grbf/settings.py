"""Settings of the evolutionary algorithm."""

from dataclasses import dataclass

from logo_classifier.errors import UsageError
from logo_classifier.networks.grbf.network import Unit


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's, or where it is silent those of its authors' program, NNEP."""

    nodes: tuple[int, int, int] = (1, 2, 4)
    """The fewest nodes, the most in a new network, and the most ever: m, M_I and M_E."""
    generations: int = 100
    population: int = 1000
    unit: Unit = Unit.GRBF
    hidden_step: float = 0.5
    output_step: float = 1.0
    """The first alphas. Noise has the deviation alpha * temperature, under the 1/5 rule."""
    annealing: bool = False
    """Keep a worse mutation with probability exp(change in fitness / temperature), or never."""
    patience: int = 20
    """Stop after so many generations without gain in the best fitness or the best tenth's."""
    least_variance: float = 0.0
    """Stop when fitness varies less in the best tenth. The paper's 1e-4 stops almost at once."""

    def __post_init__(self) -> None:
        fewest, most_at_first, most = self.nodes
        if not 1 <= fewest <= most_at_first <= most:
            raise UsageError(f"The node limits must be at least 1 and ascend; got {self.nodes}.")
        if self.population < 2 or self.generations < 0 or self.patience < 1:
            raise UsageError("Evolution needs population >= 2, generations >= 0, patience >= 1.")
