#!/usr/bin/env bash
# Installs the last commit outside the checkout, as each of the kinds given (wheel, sdist, git), and uses it
# on the absolute path in TABLE, or else as the demo does.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet . "$work/source"
.venv/bin/python -m build --outdir "$work/dist" "$work/source" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
declare -A sources=([wheel]=$(echo "$work"/dist/*.whl) [sdist]=$(echo "$work"/dist/*.tar.gz) [git]=git+file://$work/source)

qiime() { .venv/bin/qiime "$@"; }
choose_inputs "${TABLE:-}" "$work"

for kind in "$@"; do
    cd "$project"
    venv=$work/$kind
    layer_venv .venv/bin/python "$venv"
    "$venv/bin/python" -m pip install --quiet --no-deps --ignore-installed "${sources[$kind]}"
    diff --recursive --brief --exclude __pycache__ "$work/source/q2_micronet" "$(site_packages "$venv")/q2_micronet"

    cd "$venv"
    [[ $(bin/python -c 'import q2_micronet; print(q2_micronet.__file__)') == "$venv"/* ]]
    bin/qiime micronet core-network "${inputs[@]}" --output-dir core
    bin/qiime tools citations core/summary.qzv | grep 'bioadv/vbae167'
    echo "Installed as $kind: works on $described."
done
