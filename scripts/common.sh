# Shared by the set-up scripts, which run from the project's root.

# Install whichever of the given Debian packages are missing.
install_debian_packages() {
    local missing=() sudo=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing from Debian: ${missing[*]}"
    "${sudo[@]}" apt-get update --quiet
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

# The system's own `qiime` cannot see the plugins of a virtual environment.
install_launcher() {
    install -m 755 scripts/qiime_launcher.py "$1/bin/qiime"
}

site_packages() {
    "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
}

# Make a virtual environment ($2) that sees the packages of a Python ($1), and its constraints.txt.
layer_venv() {
    "$1" -m venv --system-site-packages "$2"
    # A virtual environment made from another sees only their common base, unless it is told.
    "$1" - >"$(site_packages "$2")/qiime2-environment.pth" <<'PYTHON'
import site, sys

if sys.prefix != sys.base_prefix:
    for folder in site.getsitepackages([sys.prefix]):
        print(f"import site; site.addsitedir({folder!r})")
PYTHON
    # pip must not put a newer release in front of one that QIIME 2 was built against.
    "$1" - >"$2/constraints.txt" <<'PYTHON'
from importlib.metadata import PackageNotFoundError, version

for name in "biom-format llvmlite networkx numba numpy pandas scikit-learn scipy".split():
    try:
        print(f"{name}=={version(name)}")
    except PackageNotFoundError:
        pass
PYTHON
}

# Set `inputs` to core-network's options for a table ($1), and `described` to what it is. Without one, take
# the public table that may lie beside the checkout, or else have `qiime` simulate one into a folder ($2).
choose_inputs() {
    local public=$PWD/../shared/data/moving_pictures
    if [[ -n $1 ]]; then
        inputs=(--i-table "$1") described=$1
    elif [[ -f ${public}_table.qza ]]; then
        inputs=(--i-table "${public}_table.qza" --i-taxonomy "${public}_taxonomy.qza"
            --m-metadata-file "${public}_metadata.tsv")
        described="the 34 real samples of QIIME 2's Moving Pictures tutorial"
    else
        qiime micronet simulate --p-n-samples 400 --p-n-features 60 --p-min-strength 0.5 --p-zero-inflation 0.1 \
            --p-u-shaped 0.1 --o-table "$2/simulated-table.qza" --o-network "$2/true-network.qza"
        inputs=(--i-table "$2/simulated-table.qza")
        described="a SIMULATED table (for a real one, set TABLE=my.qza)"
    fi
    echo "Using $described."
}
