#!/usr/bin/env bash
# Lints the pages' JavaScript, with the ESLint that package.json declares.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v npm >/dev/null || { echo "ESLint needs Node.js 26: https://nodejs.org" >&2; exit 1; }
if ! cmp --silent package.json node_modules/installed; then
    npm install --engine-strict --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
    cp package.json node_modules/installed
fi
node_modules/.bin/eslint --max-warnings 0 "$@" q2_micronet/reports/assets
