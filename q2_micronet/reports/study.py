"""The first page of `core_network`: a study in plain words."""

import json
import re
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
    "indirect": "accounted for statistically by a third node or a hidden factor",
    "undetermined": "undetermined at this sample size",
}
_NOUNS = {"direct": "direct edge", "associated": "associated pair"}
_SUBJECT_NAME = re.compile(
    r"(host)?[\W_]*(subject|patient|participant|individual|person|donor|host|mouse|animal)[\W_]*(id)?", re.I
)
_MOST_LEVELS_NAMED = 4
_NOTABLE_SHARE = 0.25  # of a factor that was removed; a slighter one calls for no advice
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
            "Abundance": facts.get("scale", "relative"),
            "Direct edges": study.shapes.total(),
            "Associated pairs": study.links.total(),
            **{f"{name.capitalize()}, between tables": n for name, n in study.between_tables.items()},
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


def _factors(study: Overview, least: float = 0) -> dict[str, float]:
    """Return the factors of which at least this share was removed, each with its share."""
    names = [name for name in study.hidden if name != "sample_group"]
    shares = json.loads(study.facts.get("factor_shares", "[]")) + [1] * len(names)
    return {name: share for name, share in zip(names, shares, strict=False) if share >= least}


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
    between = [_count(study.between_tables.get(name, 0), noun) for name, noun in _NOUNS.items()]
    paragraphs = [
        _verdict(study),
        f"It supports {_count(edges, 'direct edge')}{f' ({shapes})' * bool(edges)}: pairs that go together "
        "even when all other taxa are allowed for.",
        f"It supports {_count(pairs, 'associated pair')}{f' ({links})' * bool(pairs)}: those that go "
        "together, directly or not.",
        study.between_tables and f"Two different tables are linked by {_listed(between)}.",
        "cohorts" in study.facts and "These are the pairs that can be expected in another cohort too.",
        f"In either network, up to {false} of the pairs are expected to be false.",
    ]
    return [str(text) for text in paragraphs if text]


def _verdict(study: Overview) -> str:
    if study.sparse:
        return (
            "The study shows which taxa go together, but seldom which depend on each other directly. Report "
            "the associated network."
        )
    if _lacks_direct_links(study):
        return (
            "The study shows direct edges within a table, but none between the tables. For what links the "
            "tables, report the associated network."
        )
    return "The study shows which taxa depend on each other directly. Report the direct network."


def _lacks_direct_links(study: Overview) -> bool:
    """Say whether the associated network alone has edges between the tables."""
    return bool(study.between_tables.get("associated")) and not study.between_tables["direct"]


def _describe_factor(study: Overview, name: str, share: float) -> str:
    """Say whether a factor is a cluster or a gradient, and which levels of its closest column it marks."""
    scores, title = study.hidden[name], name.replace("_", " ").capitalize()
    is_cluster = set(scores) == {0, 1}
    what = f"a cluster of {_count(int(scores.sum()), 'sample')}" if is_cluster else "a gradient"
    text = f"{title} is {what}{f', of which {share:.0%} was removed' * (share < 1)}."
    text += _match(study, name, "It goes")
    if name not in study.levels or study.matches is None:
        return text
    levels, column = study.levels[name].sort_values("mean", ascending=False), next(iter(study.matches[name]))
    if not is_cluster:
        return f"{text} By “{column}”, it is highest in {levels.index[0]} and lowest in {levels.index[-1]}."
    held = (levels["size"] * levels["mean"]).round().astype(int).sort_values(ascending=False, kind="stable")
    parts = [f"{level} ({n:,} of {levels['size'][level]:,})" for level, n in held.items() if n]
    if len(parts) > _MOST_LEVELS_NAMED:
        parts[_MOST_LEVELS_NAMED:] = [f"{len(parts) - _MOST_LEVELS_NAMED} more"]
    return f"{text} By “{column}”, it holds the samples of {_listed(parts)}."


def _match(study: Overview, name: str, subject: str) -> str:
    if study.matches is None:
        return ""
    found = [f"“{column}” ({share:.0%})" for column, share in study.matches[name].items()]
    return f" {subject} with {_listed(found) or 'no column of the metadata, as far as can be told'}."


def _hidden(study: Overview) -> list[str]:
    if "factor_scores" not in study.facts:
        return ["None was looked for, since find_structure was off."]
    factors, groups, paragraphs = _factors(study), _groups(study), []
    if factors:
        paragraphs.append(
            f"{_count(len(factors), 'hidden factor')} moved many taxa at once, as a sequencing run, a "
            "habitat or a gradient does. Each was removed from the direct edges as far as the taxa's own "
            "links could not explain it. The associated pairs include all of it."
        )
        paragraphs += [_describe_factor(study, *factor) for factor in factors.items()]
    if groups:
        paragraphs.append(
            f"{_count(sum(groups), 'sample')} in {_count(len(groups), 'group')} are not independent, as "
            "those of one subject or series are. Both networks allow for that."
            + " The groups include what you declared." * _declared(study)
            + _match(study, "sample_group", "The groups go")
        )
    if any((study.matches or {}).values()):
        paragraphs.append("A percentage is the share of the variance that is explained.")
    if paragraphs and (lacking := study.unlisted):
        paragraphs.append(f"The metadata lacks {_count(len(lacking), 'sample')}: {name_some(lacking)}.")
    if not paragraphs:
        paragraphs.append("No undeclared batch, habitat, gradient or group of dependent samples was found.")
    samples, effective = study.facts["n_samples"], round(study.facts["effective_samples"])
    if effective < samples and not groups:
        paragraphs.append(
            f"No samples go together, yet the tests count the {samples:,} samples as {effective:,}, because "
            "allowing for depth, other adjustments and uneven noise uses some up."
        )
    return paragraphs


def _steps(study: Overview) -> list[list[str]]:
    """Return what to do next, each with its command if it has one."""
    name, steps = _modular(study), []
    if study.shapes or study.links:
        steps.append([f"Open {name}_visualization.qzv to explore the network, and to save it as a figure."])
    if study.between_tables.get("associated"):
        linking = "associated" if _lacks_direct_links(study) else name
        steps.append(
            [
                "Keep just the edges between the tables:",
                f"qiime micronet filter-edges --i-network {linking}_network.qza --p-between-tables "
                "--o-filtered-network between.qza",
            ]
        )
    notable, matches = _factors(study, _NOTABLE_SHARE), study.matches or {}
    best = {key: next(iter(matches[key])) for key in (*notable, "sample_group") if matches.get(key)}
    grouping = best.pop("sample_group", None)
    # As a covariate, a subject's ID would take away all that differs between subjects.
    subjects = [column for column in best.values() if _SUBJECT_NAME.fullmatch(column)]
    subject = grouping or next(iter(subjects), None)
    barred = {grouping, study.facts.get("subject_column"), *subjects}
    covariates = [column for column in dict.fromkeys(best.values()) if column not in barred]
    if covariates:
        text = "To leave out the pairs that these columns explain, add to your command:"
        steps.append([text, join(["--p-covariates", *covariates])])
    if subject and "subject_column" not in study.facts:
        text = "If this column names subjects or plots, declaring it is surer than finding it. Add:"
        steps.append([text, join(["--p-subject-column", subject])])
    if study.matches is None and (notable or (_groups(study) and not _declared(study))):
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
        "Features were read as censored normal scores, allowing for sequencing depth and zeros, on the "
        f"scale of {facts.get('scale', 'relative')} abundance.",
        declared and f"The analysis was adjusted for {_listed(declared)}.",
        "factor_scores" in facts
        and f"A search for structure among the samples found {_count(len(factors), 'latent factor')} and"
        f"{', together with the declared design,' * _declared(study)} {_count(len(groups), 'group')} of "
        "dependent samples.",
        f"The effective sample size was {facts['effective_samples']:,.0f}.",
        "Direct associations, conditional on all other features and any hidden structure, were given "
        "posterior probabilities by simulated annealing over Markov random fields, with a calibration that "
        "was fitted on simulations. Marginal associations were tested pair by pair.",
        "cohorts" in facts
        and f"Each of {len(json.loads(facts['cohorts']))} cohorts was scored on its own, weights were pooled "
        "with random effects (DerSimonian and Laird 1986), and a pair had to hold beyond any one cohort.",
        "Each weight has a 95% interval that allows for its selection.",
        f"At a false discovery rate of {cut_for(facts['max_fdr']):g}, this gave "
        f"{_count(study.shapes.total(), 'direct edge')} and",
        f"{_count(study.links.total(), 'associated pair')}.",
        len(study.modules)
        and f"A consensus of signed Louvain partitions (Blondel et al. 2008) of the {_modular(study)} "
        f"network gave {_count(len(study.modules), 'module')} of two or more nodes.",
    ]
    return " ".join(map(str, filter(None, sentences)))
