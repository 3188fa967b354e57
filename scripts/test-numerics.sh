#!/usr/bin/env bash
# Runs the tests of the numerics on the libraries that QIIME 2's conda distributions pin, for each of the
# stacks given (oldest, newest). It also checks that installing the plugin changes none of those libraries.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A pins=(
    [oldest]="python=3.10 numpy=1.26 scipy=1.13 pandas=2.2 networkx=3.1 numba=0.59 narwhals=1.10"
    [newest]="python=3.12 numpy=2.4 scipy=1.17 pandas=2.3 networkx=3.6 numba=0.65"
)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source"
cp -r LICENSE pyproject.toml setup.py q2_micronet "$work/source" # pip builds in place

for stack in "$@"; do
    read -ra packages <<<"${pins[$stack]}"
    micromamba create --quiet --yes --prefix "$work/$stack" --override-channels --channel conda-forge \
        "${packages[@]}" biom-format pip scikit-learn
    python=$work/$stack/bin/python
    "$python" -m pip list --format freeze | sort >"$work/before"
    "$python" -m pip install --quiet "$work/source"
    changed=$("$python" -m pip list --format freeze | sort | comm -23 "$work/before" -)
    [[ -z $changed ]] || { echo "Installing the plugin replaced: $changed" >&2; exit 1; }

    "$python" -m pip install --quiet hypothesis pytest pytest-xdist
    # The yardsticks' scorers run the plugin through QIIME 2.
    PYTHONPATH=scripts NUMBA_CACHE_DIR=$work/$stack/numba "$python" -m pytest -n "${WORKERS:-auto}" \
        -p without_qiime2 -k "not yardstick" tests/{baselines,core,networks,resampling,simulation}
done
