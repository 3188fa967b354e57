"""Stage 3: the search over graphs, its priors, and the selection of edges."""
