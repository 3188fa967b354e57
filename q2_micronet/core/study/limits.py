"""The limits on a study's size, and the quick refusal of one that is too large."""

from q2_micronet.errors import InputError

MIN_SAMPLES = 10
MIN_FEATURES = 4
MAX_FEATURES = 20_000
MAX_CELLS = 400_000_000
MAX_COVARIATE_TERMS = 1_000
# A study of more samples is scored in blocks, and if it also has more cells than the second, kept sparse.
MOST_SAMPLES_AT_ONCE, MOST_DENSE_CELLS = 10_000, 50_000_000
MAX_SAMPLES = 1_000_000
# Each cohort's correlations are held at once: cohorts times the square of the features.
MAX_COHORT_PAIRS = 250_000_000
# A graph takes about 1 kB an edge to build and save.
MAX_EDGES = 2_000_000
MAX_FEATURES_WITH_ALL_PAIRS = 2_000


def require_size(
    shape: tuple[int, ...], what: str, max_features: int = MAX_FEATURES, max_cells: int | None = None
) -> None:
    """Refuse a table of more features or cells than `what`, which starts the message, takes."""
    n_features, n_samples = shape
    if n_features > max_features or (max_cells and n_features * n_samples > max_cells):
        cells = f" and {max_cells:,} cells" if max_cells else ""
        raise InputError(
            f"{what} takes at most {max_features:,} features{cells}, but {n_features:,} features and "
            f"{n_samples:,} samples remain after filtering. Raise min_prevalence, or shrink the table "
            "with `qiime feature-table filter-features` or `qiime taxa collapse`."
        )
