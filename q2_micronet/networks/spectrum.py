"""What the eigenvalues of the adjacency matrix say. Direction, sign and weight are ignored."""

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.special

from q2_micronet.networks.topology import Topology

_MOST_STEPS = 300
_MOST_NODES_EXACT = 1_000
_PROBES = 96


def eigenvector_centrality(topology: Topology) -> np.ndarray:
    """Return the leading eigenvector, of length 1. It is 0 outside the components that lead."""
    if not len(topology.source):
        return np.zeros(topology.n_nodes)
    return np.abs(_leading(topology.undirected().adjacency())[1]).round(7)


def natural_connectivity(topology: Topology) -> float:
    """Return the logarithm of the mean of exp(eigenvalue); with many nodes, an estimate within 0.01."""
    linked = topology.degree() > 0
    if not linked.any():
        return 0.0
    adjacency = topology.undirected().adjacency()[linked][:, linked]
    if linked.sum() <= _MOST_NODES_EXACT:
        log_trace = scipy.special.logsumexp(np.linalg.eigvalsh(adjacency.toarray()))
    else:
        log_trace = _log_trace_of_exponential(adjacency)
    return float(scipy.special.logsumexp([log_trace, 0], b=[1, (~linked).sum()]) - np.log(len(linked)))


def _leading(adjacency: scipy.sparse.csr_matrix) -> tuple[float, np.ndarray]:
    """Return the largest eigenvalue and its vector, by Lanczos's method from equal values.

    SciPy's solver restarts from random vectors, which would set equal components apart.
    """
    basis = [np.full(adjacency.shape[0], adjacency.shape[0] ** -0.5)]
    diagonal: list[float] = []
    beside: list[float] = []
    while True:
        step = adjacency @ basis[-1] - (beside[-1] * basis[-2] if beside else 0)
        diagonal.append(step @ basis[-1])
        step -= diagonal[-1] * basis[-1]
        length = np.sqrt(step @ step)
        if length < 1e-6 or len(basis) % 10 == 0:
            values, vectors = scipy.linalg.eigh_tridiagonal(diagonal, beside) if beside else (diagonal, [[1]])
            mix = np.asarray(vectors)[:, -1]
            if length * abs(mix[-1]) < 1e-9 or length < 1e-6 or len(basis) == _MOST_STEPS:
                vector = mix @ np.array(basis)
                return values[-1], vector / np.linalg.norm(vector)
        beside.append(length)
        basis.append(step / length)


def _log_trace_of_exponential(adjacency: scipy.sparse.csr_matrix) -> float:
    """Hutch++ (Meyer et al. 2021): the leading directions exactly, and the rest from random probes."""
    largest = _leading(adjacency)[0]
    terms = 2 * scipy.special.ive(np.arange(8 + int(4 * np.sqrt(largest))), largest / 2)

    def root(vectors: np.ndarray) -> np.ndarray:
        """Multiply by exp((adjacency - largest) / 2), as a series of Chebyshev's polynomials."""
        last, this = vectors, adjacency @ vectors / largest
        total = terms[0] / 2 * last + terms[1] * this
        for term in terms[2:]:
            last, this = this, adjacency @ this * (2 / largest) - last
            total += term * this
        return total

    first, second = np.random.default_rng(0).choice([-1.0, 1.0], (2, adjacency.shape[0], _PROBES))
    leading = np.linalg.qr(root(first))[0]
    rest = second - leading @ (leading.T @ second)
    return largest + np.log(np.square(root(leading)).sum() + np.square(root(rest)).sum() / _PROBES)
