#!/usr/bin/env bash
# Builds .venv on the active QIIME 2 environment, or without one on Debian 12's QIIME 2.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

# Print the Python of an active QIIME 2 environment, which is neither Debian's nor one built here.
active_python() {
    PATH=${PATH//"$PWD/.venv/bin:"/} python3 - 2>/dev/null <<'PYTHON' || true
import sys
from importlib.util import find_spec

if sys.prefix != "/usr" and find_spec("qiime2") and find_spec("q2cli") and find_spec("q2_types"):
    print(sys.executable)
PYTHON
}

python=$(active_python)
if [[ -n $python ]]; then
    echo "Using the QIIME 2 of $python, which stays as it is."
elif command -v apt-get >/dev/null; then
    python=/usr/bin/python3
    install_debian_packages ca-certificates chromium firefox-esr libopenblas0-pthread python3-numba \
        python3-sklearn python3-venv q2-feature-table q2-taxa q2-types q2cli qiime
else
    echo "Activate a QIIME 2 environment first: QIIME 2 is installed for you only on Debian 12." >&2
    exit 1
fi

[[ $(cat .venv/built-on 2>/dev/null || echo "$python") == "$python" ]] || rm -rf .venv
layer_venv "$python" .venv
echo "$python" >.venv/built-on
.venv/bin/python -m pip install --quiet --constraint .venv/constraints.txt --editable '.[test,dev]'
# Every `qiime` command has pkg_resources check the plugins' requirements; Debian's takes 100 ms for ours.
[[ $python != /usr/bin/python3 ]] || .venv/bin/python -m pip install --quiet 'setuptools>=68,<69'
install_launcher .venv

# These programs load plugins too, so they must start with the Python that sees ours.
for program in process_worker_pool.py q2galaxy; do
    original=$(dirname "$python")/$program
    if [[ -f $original ]]; then
        printf '#!/bin/sh\nexec "$(dirname "$0")/python" "%s" "$@"\n' "$original" >".venv/bin/$program"
        chmod +x ".venv/bin/$program"
    fi
done
