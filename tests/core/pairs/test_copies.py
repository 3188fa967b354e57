import numpy as np

from q2_micronet import MicroNet


def genomes(model):
    edges = model.edges_.take(model.edges_.attributes["within"] == "genome")
    return set(zip(edges.source.tolist(), edges.target.tolist(), strict=True))


def test_copies_of_a_genome_hang_on_the_most_abundant_and_hide_none_of_its_edges(chain):
    split = np.argsort(-chain.abundance.mean(axis=1))[:8]
    model = MicroNet().fit(
        chain.reads(np.vstack([chain.abundance, chain.abundance[split] / 2, chain.abundance[split] / 4])).T
    )

    chain.check(model)
    assert genomes(model) == {(j, 60 + k) for k, j in enumerate([*split, *split])}
    assert np.count_nonzero(model.weights_[60:]) == 16


def test_shed_reads_form_no_clique(chain):
    counts = chain.reads(depth=100_000)
    source = counts.sum(axis=1).argmax()
    shed = chain.rng.binomial(counts[source].astype(int), [[0.001], [0.003], [0.01]])
    model = MicroNet().fit(np.vstack([counts, shed]).T)

    chain.check(model)
    assert np.argwhere(model.weights_[60:])[:, 1].tolist() == [source] * 3


def test_close_partners_are_no_copies(chain):
    partner = np.exp(1.2 * (0.95 * chain.hidden[0] + 0.31 * chain.rng.normal(size=300)))
    model = MicroNet().fit(chain.reads(np.vstack([chain.abundance, partner]), 100_000).T)
    assert model.weights_[0, 60] > 0.8
    assert genomes(model) == set()
