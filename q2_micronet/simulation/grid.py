"""The settings of a benchmark and their division into batches. The plugin loads this at start-up."""

from collections.abc import Iterator
from dataclasses import dataclass

from q2_micronet.core.estimator import METHODS
from q2_micronet.errors import InputError, name_some

TOPOLOGIES = ("erdos-renyi", "watts-strogatz", "barabasi-albert")
SAMPLE_SIZES = (50, 100, 500)
ZERO_INFLATIONS = (0.35, 0.5)
SLOW_METHODS = ("harmonies",)
MAX_TRIALS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """Every method meets every combination of the other three."""

    topologies: list[str]
    n_samples: list[int]
    zero_inflation: list[float]
    methods: list[str]

    @classmethod
    def of(
        cls,
        topologies: list[str] | None,
        n_samples: list[int] | None,
        zero_inflation: list[float] | None,
        methods: list[str] | None,
        has_template: bool,
    ) -> "Grid":
        """Drop repeated values, and fill what is left empty from the paper's grid."""
        unknown = set(methods or ()) - set(METHODS)
        if unknown:
            raise InputError(
                f"Unknown method {name_some(sorted(unknown))}; choose from {name_some(METHODS)}."
            )
        return cls(
            list(dict.fromkeys(topologies or TOPOLOGIES)),
            sorted(set(n_samples or SAMPLE_SIZES)),
            sorted({float(share) for share in zero_inflation or ((0,) if has_template else ZERO_INFLATIONS)}),
            list(dict.fromkeys(methods or METHODS)),
        )

    def check_size(self, replicates: int) -> None:
        trials = len(self.topologies) * len(self.n_samples) * len(self.zero_inflation) * len(self.methods)
        if trials * replicates > MAX_TRIALS:
            raise InputError(
                f"The limit is {MAX_TRIALS:,} runs, but this grid has {trials * replicates:,}. Lower "
                "replicates, or list fewer settings or methods."
            )

    def batches(self, replicates: int, slow_replicates: int, batch_size: int) -> Iterator[dict]:
        """Yield each batch's methods and replicates; the slow come first, so that they do not end last."""
        for method in self.methods:
            if method in SLOW_METHODS:
                for first in range(1, min(replicates, slow_replicates) + 1):
                    yield {"methods": [method], "first_replicate": first, "replicates": 1}
        fast = [method for method in self.methods if method not in SLOW_METHODS]
        if fast:
            for done in range(0, replicates, batch_size):
                count = min(batch_size, replicates - done)
                yield {"methods": fast, "first_replicate": done + 1, "replicates": count}
