"""`MicroNet`, and the one registry of the methods that it runs.

The plugin reads both as it loads, so a method's module, and numba with it, is imported only to run.
"""

from dataclasses import asdict, dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from q2_micronet.core.edges import DEFAULT_FDR, Edges
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study, prepare_study
from q2_micronet.core.study.limits import MAX_EDGES, MAX_FEATURES, require_size
from q2_micronet.core.study.table import table_from_array
from q2_micronet.errors import InputError, name_some

if TYPE_CHECKING:
    from q2_micronet.core.runtime import Workers


@dataclass(frozen=True)
class Method:
    """A module with `estimate(data, rng, pool, **options) -> Edges`, and what it takes."""

    module: str
    max_features: int
    max_cells: int | None = None
    needs_counts: bool = False
    takes_study: bool = False  # the others take one table, and nothing about its samples
    schedule: Schedule | None = None  # the default of a method that anneals
    settings: tuple[str, ...] = ()  # those of `MicroNet` that it is passed
    options: tuple[str, ...] = ()  # what `MicroNet.options` may hold


_FDR, _CUTS, _STARS = ("max_fdr",), ("max_fdr", "min_correlation"), ("subsamples", "max_instability")
METHODS = {
    "adaptive": Method(
        "core.adaptive",
        MAX_FEATURES,
        None,
        False,
        True,
        Schedule(8, 0.8, 100),
        (*_FDR, "edges", "find_structure"),
    ),
    "published": Method("core.published", 5_000, 50_000_000, True, False, Schedule(100, 0.9, 30), _FDR),
    "pearson": Method("baselines.pearson", 10_000, settings=_FDR, options=_CUTS),
    "spearman": Method("baselines.spearman", 10_000, settings=_FDR, options=_CUTS),
    "sparcc": Method("baselines.sparcc", 5_000, 50_000_000, True, options=(*_CUTS, "draws", "permutations")),
    "mena": Method("baselines.mena", 5_000),
    "harmonies": Method("baselines.harmonies", 2_000, 5_000_000, True, options=(*_STARS, "sweeps")),
    "spiec-easi": Method("baselines.spiec_easi", 2_000, None, True, options=_STARS),
}
EDGE_TYPES = ("direct", "associated")
OWN_METHODS = tuple(name for name, method in METHODS.items() if method.schedule)
BASELINES = tuple(name for name in METHODS if name not in OWN_METHODS)

# Each option's least and greatest value.
BOUNDS = {
    "max_fdr": (0, 1),
    "min_correlation": (0, 1),
    "draws": (1, 1_000),
    "permutations": (0, 100_000),
    "subsamples": (2, 100),
    "max_instability": (0, 0.5),
    "sweeps": (100, 1_000_000),
}


@dataclass
class MicroNet:
    """Infers which features depend directly on which.

    The settings are those of the `infer` action, and None is the method's own default. `method` may
    also name a baseline, whose own parameters go in `options`.

    Attributes
    ----------
    weights_, probabilities_, q_values_ : ndarray of shape (n_features, n_features)
        Symmetric, in the order of the columns of `X`. A weight is 0 unless the pair is an edge, or
        `max_fdr` is 1. A pair that was not scored has probability 0 and q-value 1.
    edges_ : Edges
        Every scored pair, by column of `X`, with the notes on the run.
    """

    method: str = "adaptive"
    max_fdr: float = DEFAULT_FDR
    min_prevalence: float = 0.1
    initial_temperature: float | None = None
    cooling_rate: float | None = None
    sweeps: int | None = None
    random_seed: int = 0
    threads: int = 1
    edges: str = "direct"
    find_structure: bool = True
    options: dict[str, float] | None = None

    def fit(
        self, X: Any, y: None = None, *, covariates: Any = None, subjects: Any = None, times: Any = None
    ) -> "MicroNet":
        """Fit to `X`, an array or DataFrame of shape (n_samples, n_features).

        `covariates` (n_samples, n_covariates), `subjects` and `times` (n_samples,) follow the rows of `X`.
        """
        from q2_micronet.core.runtime import workers

        table = table_from_array(X)
        metadata = pd.DataFrame(index=table.ids())
        if covariates is not None:
            metadata = _by_sample(covariates, table.ids(), "covariates").rename(columns=str)
        names, columns = list(metadata), {}
        for name, values in {"subjects": subjects, "times": times}.items():
            if values is not None:
                columns[name] = f"({name})"
                metadata[columns[name]] = _by_sample(values, table.ids(), name)
        self.check(covariates=names, **columns)
        with workers(self.threads) as pool:
            study = prepare_study(
                [table],
                self.min_prevalence,
                metadata,
                names,
                columns.get("subjects"),
                time_column=columns.get("times"),
            )
            edges = self.estimate(study, pool)

        rows = pd.Index(table.ids("observation")).get_indexer(study.tables[0].feature_ids)
        self.edges_ = edges = replace(edges, source=rows[edges.source], target=rows[edges.target])
        self.n_features_in_ = p = table.shape[0]
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = X.columns.to_numpy()
        self.weights_ = edges.matrix(edges.weight * (edges.selected | (self.max_fdr == 1)), p, 0)
        self.probabilities_ = edges.matrix(edges.probability, p, 0)
        self.q_values_ = edges.matrix(edges.q_value, p, 1)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, as scikit-learn's `clone` asks for them."""
        return asdict(self)

    def set_params(self, **settings: Any) -> "MicroNet":
        """Change some settings."""
        vars(self).update(asdict(replace(self, **settings)))
        return self

    def check(self, **given: object) -> None:
        """Refuse bad settings, and whatever is `given` of a study that the method would have to ignore."""
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. Choose from {name_some(METHODS)}.")
        if not 0 < self.max_fdr <= 1:
            raise InputError(f"max_fdr must be above 0 and at most 1, not {self.max_fdr:g}.")
        if self.edges not in EDGE_TYPES:
            raise InputError(f"edges must be one of {name_some(EDGE_TYPES)}, not {self.edges!r}.")
        method, given = METHODS[self.method], given | {"edges": self.edges != "direct"}
        ignored = [name for name, value in given.items() if value and not method.takes_study]
        if ignored:
            raise InputError(
                f"The {self.method!r} method cannot take {name_some(ignored)} into account. Use the "
                "'adaptive' method, which can."
            )
        for name, value in (self.options or {}).items():
            if name not in method.options:
                takers = name_some(other for other, entry in METHODS.items() if name in entry.options)
                raise InputError(
                    f"The {self.method!r} method does not use {name}; leave it empty. It is for {takers}."
                )
            least, greatest = BOUNDS[name]
            if not least <= value <= greatest:
                raise InputError(f"{name} must be from {least:,} to {greatest:,}, not {value:,}.")

    def arguments(self) -> dict[str, Any]:
        """Return what the method's `estimate` takes beside its data and its threads."""
        method = METHODS[self.method]
        arguments = {name: getattr(self, name) for name in method.settings} | (self.options or {})
        if method.schedule:
            own = (self.initial_temperature, self.cooling_rate, self.sweeps)
            arguments["schedule"] = method.schedule.overridden(*own)
        return arguments | {"rng": np.random.default_rng(self.random_seed)}

    def estimate(self, study: Study, pool: "Workers") -> Edges:
        """Return the pairs that the method scored, with those that pass its cut selected."""
        self.check()
        method, table = METHODS[self.method], study.tables[0]
        require_size(study.shape(), f"The {self.method!r} method", method.max_features, method.max_cells)
        table = table if method.takes_study else table.dense()
        if method.needs_counts:
            table.require_counts(self.method)
        estimate = import_module(f"q2_micronet.{method.module}").estimate
        edges = estimate(study if method.takes_study else table, pool=pool, **self.arguments())
        return self._checked(edges, study)

    def estimate_both(self, study: Study, pool: "Workers") -> tuple[Edges, Edges]:
        """Return the direct and the associated pairs, from one fit."""
        from q2_micronet.core.adaptive import Fit

        replace(self, edges="associated").check()
        fit = Fit(study, pool, **{name: value for name, value in self.arguments().items() if name != "edges"})
        return self._checked(fit.direct(), study), self._checked(fit.associated(), study)

    def _checked(self, edges: Edges, study: Study) -> Edges:
        if edges.selected.sum() > MAX_EDGES:
            raise InputError(
                f"The {self.method!r} method selects {edges.selected.sum():,} edges, and the limit is "
                f"{MAX_EDGES:,}. Raise min_prevalence, or min_correlation if the method takes it."
            )
        return replace(edges, notes=study.notes() + edges.notes)


def _by_sample(values: Any, sample_ids: np.ndarray, name: str) -> pd.DataFrame:
    frame = pd.DataFrame(values).infer_objects()
    if len(frame) != len(sample_ids):
        raise InputError(f"X has {len(sample_ids):,} samples, but `{name}` has {len(frame):,}.")
    return frame.set_axis(sample_ids)
