"""The first page of `core_network`: a study in plain words."""

import json
from pathlib import Path
from shlex import join

from q2_micronet import __version__
from q2_micronet.core.edges import cut_for
from q2_micronet.errors import name_some
from q2_micronet.reports.page import write_page
from q2_micronet.traits.overview import Overview

_METADATA = "--m-metadata-file metadata.tsv"
_LINKS = {
    "direct": "direct",
    "indirect": "explained by a third taxon or a hidden factor",
    "undetermined": "undetermined at this sample size",
}
_PLAN = [
    "See how many samples a study like this needs for direct edges:",
    "qiime micronet benchmark --i-template table.qza --p-methods adaptive --p-n-samples 50 100 200 400 "
    "--p-replicates 3 --output-dir power",
]
_CHECK = [
    "See how well random halves of the study agree, with your other options as before:",
    "qiime micronet stability --i-table table.qza --o-visualization stability.qzv",
]


def write_study(output_dir: str, study: Overview) -> None:
    facts, methods = study.facts, _methods(study)
    data = {
        "facts": {
            "Samples": facts["n_samples"],
            "Effective samples": round(facts["effective_samples"]),
            "Taxa": study.kinds["taxon"],
            "Direct edges": study.shapes.total(),
            "Associated pairs": study.links.total(),
            "Modules": len(study.modules),
        },
        "supports": _supports(study),
        "hidden": _hidden(study),
        "steps": _steps(study),
        "methods": methods,
        "modules": study.modules,
        "notes": json.loads(facts["notes"]),
        "leftOut": json.loads(facts["left_out"]),
    }
    write_page(output_dir, "study", "Your study in brief", data, {"modules.tsv": study.modules})
    (Path(output_dir) / "methods.txt").write_text(f"{methods}\n", encoding="utf-8")


def _count(number: int, noun: str) -> str:
    return f"{f'{number:,}' if number else 'no'} {noun}{'s' * (number != 1)}"


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _modular(study: Overview) -> str:
    return "associated" if study.sparse else "direct"


def _factors(study: Overview) -> list[str]:
    return [name for name in study.hidden if name != "sample_group"]


def _declared(study: Overview) -> bool:
    """Say whether subjects or times were given, which the groups of dependent samples then include."""
    return "subject_column" in study.facts or "time_column" in study.facts


def _groups(study: Overview) -> list[int]:
    """Return the sizes of the groups of dependent samples."""
    sizes = study.hidden["sample_group"].value_counts() if "sample_group" in study.hidden else []
    return [size for size in sizes if size > 1]


def _supports(study: Overview) -> list[str]:
    edges, pairs = study.shapes.total(), study.links.total()
    false = f"{100 * cut_for(study.facts['max_fdr']):g}%"
    if not edges + pairs:
        return [
            f"No pair of taxa could be told from chance at a false discovery rate of {false}. That is no "
            "proof that they are independent: it may take more samples."
        ]
    shapes = _listed([f"{count:,} {shape}" for shape, count in study.shapes.most_common()])
    links = _listed([f"{study.links[link]:,} {text}" for link, text in _LINKS.items() if study.links[link]])
    return [
        "The study shows which taxa go together, but seldom which depend on each other directly. Report the "
        "associated network."
        if study.sparse
        else "The study shows which taxa depend on each other directly. Report the direct network.",
        f"It supports {_count(edges, 'direct edge')}{f' ({shapes})' * bool(edges)}: pairs that go together "
        "even when all other taxa are allowed for.",
        f"It supports {_count(pairs, 'associated pair')}{f' ({links})' * bool(pairs)}: those that go "
        "together, directly or not.",
        f"In either network, up to {false} of the pairs are expected to be false.",
    ]


def _hidden(study: Overview) -> list[str]:
    if "factor_scores" not in study.facts:
        return ["None was looked for, since find_structure was off."]
    factors, groups, paragraphs = _factors(study), _groups(study), []

    def match(name: str, subject: str) -> str:
        if study.matches is None:
            return ""
        found = [f"“{column}” ({share:.0%})" for column, share in study.matches[name].items()]
        return f" {subject} with {_listed(found) or 'no column of the metadata, as far as can be told'}."

    if factors:
        paragraphs.append(
            f"{_count(len(factors), 'hidden factor')} moved many taxa at once, as a sequencing run, a "
            "habitat or a gradient does. The direct edges are what remains beyond that; the associated pairs "
            "include it." + "".join(match(name, f"Factor {k} goes") for k, name in enumerate(factors, 1))
        )
    if groups:
        paragraphs.append(
            f"{_count(sum(groups), 'sample')} in {_count(len(groups), 'group')} are not independent, as "
            "those of one subject or series are. Both networks allow for that."
            + " The groups include what you declared." * _declared(study)
            + match("sample_group", "The groups go")
        )
    if any((study.matches or {}).values()):
        paragraphs.append("A percentage is the share of the variance that is explained.")
    if paragraphs and (lacking := study.unlisted):
        paragraphs.append(f"The metadata lacks {_count(len(lacking), 'sample')}: {name_some(lacking)}.")
    return paragraphs or ["No undeclared batch, habitat, gradient or group of dependent samples was found."]


def _steps(study: Overview) -> list[list[str]]:
    """Return what to do next, each with its command if it has one."""
    name, steps = _modular(study), []
    if study.shapes or study.links:
        steps.append([f"Open {name}_visualization.qzv to explore the network, and to save it as a figure."])
    best = {key: next(iter(found)) for key, found in (study.matches or {}).items() if found}
    subject = best.pop("sample_group", None)
    covariates = [column for column in dict.fromkeys(best.values()) if column != subject]
    if covariates:
        text = "To leave out the pairs that these columns explain, add to your command:"
        steps.append([text, join(["--p-covariates", *covariates])])
    if subject and "subject_column" not in study.facts:
        text = "If this column names subjects or plots, declaring it is surer than finding it. Add:"
        steps.append([text, join(["--p-subject-column", subject])])
    if study.matches is None and (_factors(study) or (_groups(study) and not _declared(study))):
        steps.append(["To learn what the hidden structure stands for, add your metadata:", _METADATA])
    if len(study.modules):
        steps += [
            [
                "Ask which modules go with a disease, a treatment or a gradient:",
                f"qiime micronet relate --i-table table.qza --i-network {name}_network.qza {_METADATA} "
                "--p-variables COLUMN --o-visualization relate.qzv",
            ],
            [
                "Give module_table.qza to any action that takes a feature table, and sample_properties.qza "
                f"to any that takes metadata. Both describe the {name} network."
            ],
        ]
    return [*steps, _PLAN if study.sparse or not study.shapes else _CHECK]


def _methods(study: Overview) -> str:
    facts, factors, groups = study.facts, _factors(study), _groups(study)
    nodes = [_count(count, kind.replace("taxon", "feature")) for kind, count in study.kinds.items()]
    rank = f", at the rank of {facts['rank']}," if "rank" in facts else ""
    left_out = [
        f"{_count(len(omitted['ids']), omitted['kind'][:-1])} ({omitted['reason']})"
        for omitted in json.loads(facts["left_out"])
    ]
    design = {"subject_column": "repeated sampling", "time_column": "order in time"}
    declared = json.loads(facts["covariates"])
    declared += [f"{text} ({facts[key]})" for key, text in design.items() if key in facts]
    sentences = [
        f"Networks were inferred from {_listed(nodes)} in {facts['n_samples']:,} samples{rank} with "
        f"q2-micronet {__version__}, a QIIME 2 plugin that extends MicroNet-MIMRF (Feng et al. 2024).",
        left_out and f"We left out {_listed(left_out)}.".replace(" (min_prevalence)", ""),
        "Features were turned into ordinal scores that allow for depth, compositionality and zeros.",
        declared and f"The analysis was adjusted for {_listed(declared)}.",
        "factor_scores" in facts
        and f"A search for structure among the samples found {_count(len(factors), 'latent factor')} and"
        f"{', together with the declared design,' * _declared(study)} {_count(len(groups), 'group')} of "
        "dependent samples.",
        f"The effective sample size was {facts['effective_samples']:,.0f}.",
        f"Direct associations, conditional on all other features{' and on the factors' * bool(factors)}, "
        "were given posterior probabilities by simulated annealing over Markov random fields, and marginal "
        "associations were tested pair by pair.",
        f"At a false discovery rate of {cut_for(facts['max_fdr']):g}, this gave "
        f"{_count(study.shapes.total(), 'direct edge')} and",
        f"{_count(study.links.total(), 'associated pair')}.",
        len(study.modules)
        and f"A consensus of signed Louvain partitions (Blondel et al. 2008) of the {_modular(study)} "
        f"network gave {_count(len(study.modules), 'module')} of two or more nodes.",
    ]
    return " ".join(map(str, filter(None, sentences)))
