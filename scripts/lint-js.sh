#!/usr/bin/env bash
# Lints the pages' JavaScript, with the ESLint that package.json declares.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

command -v npm >/dev/null || install_debian_packages ca-certificates nodejs npm
if ! cmp --silent package.json node_modules/installed; then
    npm install --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
    cp package.json node_modules/installed
fi
node_modules/.bin/eslint --max-warnings 0 "$@" q2_micronet/reports/assets
