#!/usr/bin/env bash
# Builds .venv on the active QIIME 2 environment. Without one, builds the hybrid stack on the Python that
# .python-version names.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

# Print the Python of an active QIIME 2 environment, other than the one built here.
active_python() {
    PATH=${PATH//"$PWD/.venv/bin:"/} python3 - 2>/dev/null <<'PYTHON' || true
import sys
from importlib.util import find_spec

if find_spec("rachis") and find_spec("q2_types"):
    print(sys.executable)
PYTHON
}

python=$(active_python)
if [[ -n $python ]]; then
    echo "Using the QIIME 2 of $python, which stays as it is."
    rm -rf .venv
    layer_venv "$python" .venv
    .venv/bin/python -m pip install --quiet --constraint .venv/constraints.txt --editable '.[test,dev]'
    # These programs load plugins too, so they must start with the Python that sees ours.
    for program in process_worker_pool.py q2galaxy; do
        original=$(dirname "$python")/$program
        if [[ -f $original ]]; then
            printf '#!/bin/sh\nexec "$(dirname "$0")/python" "%s" "$@"\n' "$original" >".venv/bin/$program"
            chmod +x ".venv/bin/$program"
        fi
    done
    exit
fi

version=$(<.python-version)
if ! command -v apt-get >/dev/null; then
    echo "Activate a QIIME 2 environment first: QIIME 2 is installed for you only on Debian." >&2
    exit 1
elif ! "python$version" -c '' 2>/dev/null; then
    echo "python$version is not on PATH. Get it with \`uv python install $version\` or from" \
        "https://www.python.org/downloads/, or activate a QIIME 2 environment." >&2
    exit 1
fi
install_debian_packages chromium firefox-esr
hybrid_venv "python$version" .venv --editable '.[test,dev]'
# uv writes no bytecode, and all of it would take half a minute. This writes what an action needs.
.venv/bin/python -c 'import numba, pytest, scipy.stats; numba.njit(lambda: 0)()'
