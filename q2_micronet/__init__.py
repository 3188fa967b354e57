"""Infer which taxa of a microbiome depend directly on which.

`MicroNet` is the estimator for arrays, and every action of the plugin is also a plain function. Each is
imported when it is first asked for, so that `MicroNet` needs no QIIME 2.
"""

from importlib import import_module
from typing import Any

__version__ = "2027.1.0"

_EXPORTS = {
    "core.estimator": ["MicroNet"],
    "actions.baseline": ["infer_baseline"],
    "actions.benchmark": ["benchmark_batch", "merge_benchmarks", "summarize_benchmark"],
    "actions.compare": ["compare_networks"],
    "actions.core_network": ["summarize_study"],
    "actions.discretize": ["discretize"],
    "actions.dynamics": ["infer_dynamics", "simulate_series"],
    "actions.evaluate": ["evaluate"],
    "actions.filter_edges": ["filter_edges"],
    "actions.groups": ["compare_groups", "infer_groups", "permute_groups", "summarize_groups"],
    "actions.infer": ["infer"],
    "actions.modules": ["describe_samples", "relate", "summarize_modules"],
    "actions.simulate": ["simulate"],
    "actions.stability": ["split_samples", "stability", "summarize_stability"],
    "actions.visualize": ["visualize"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
