# Shared by the set-up scripts, which run from the project's root.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/q2-micronet
unset PYTHONDONTWRITEBYTECODE # or every command would compile its libraries again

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

# Make a new virtual environment ($2) of a Python ($1), and install the remaining arguments into it.
new_venv() {
    if [[ ! -x $CACHE/uv/bin/uv ]]; then
        "$1" -m venv "$CACHE/uv"
        "$CACHE/uv/bin/python" -m pip install --quiet --quiet uv
    fi
    "$CACHE/uv/bin/uv" venv --quiet --clear --seed --python "$(command -v "$1")" "$2"
    "$CACHE/uv/bin/uv" pip install --quiet --python "$2/bin/python" "${@:3}"
}

# Unpack Debian sid's CLI and plugins, which no other registry holds, into $CACHE/sid.
fetch_sid() (
    [[ ! -d $CACHE/sid ]] || exit 0
    install_debian_packages ca-certificates debian-archive-keyring
    mkdir -p "$CACHE"
    work=$(mktemp -d -p "$CACHE")
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    # apt gets a state of its own, so that the system never learns of sid.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >sources.list
    mkdir -p lists/partial
    sid=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
        -o Dir::State::Status=/dev/null -o "Dir::Cache=$work" -o Acquire::Languages=none
        -o "APT::Sandbox::User=$(id -un)" -qq)
    apt-get "${sid[@]}" --error-on=any update
    apt-get "${sid[@]}" download q2-feature-table q2-taxa q2-types q2cli q2templates
    for archive in *.deb; do
        dpkg --extract "$archive" unpacked
    done
    cd unpacked/usr/lib/python3
    # rachis refuses this name in one of q2-feature-table's usage examples, which the CLI renders.
    sed -i "s/'visual summary'/'visual_summary'/" dist-packages/q2_feature_table/_examples.py
    mv --no-target-directory dist-packages "$CACHE/sid"
)

# As new_venv, with the hybrid QIIME 2: PyPI's rachis under the CLI and plugins of Debian sid.
hybrid_venv() {
    fetch_sid
    new_venv "$@" rachis click==8.1.8 ijson jinja2 scikit-bio seaborn 'setuptools<81'
    local site
    site=$(site_packages "$2")
    cp -r "$CACHE/sid/." scripts/qiime2_alias.py "$site"
    echo "import qiime2_alias" >"$site/qiime2_alias.pth"
    install_launcher "$2"
}

# Make a virtual environment ($2) that sees the packages of a Python ($1), and its constraints.txt.
layer_venv() {
    "$1" -m venv --system-site-packages "$2"
    install_launcher "$2"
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
