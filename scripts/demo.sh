#!/usr/bin/env bash
# Runs core-network into demo/, on the feature table given, or else on a public or a simulated one.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

qiime() {
    echo "+ qiime $*"
    .venv/bin/qiime "$@"
}

mkdir -p demo
choose_inputs "${1:-}" demo
rm -rf demo/{results,summary,direct_visualization,associated_visualization}
qiime micronet core-network "${inputs[@]}" --output-dir demo/results

pages=(summary direct_visualization associated_visualization)
for page in "${pages[@]}"; do
    qiime tools export --input-path "demo/results/$page.qzv" --output-path "demo/$page"
done
printf '\nThe results for %s are in demo/results. Open these in a browser, the first one first:\n' "$described"
for page in "${pages[@]}"; do
    echo "    file://$PWD/demo/$page/index.html"
done
