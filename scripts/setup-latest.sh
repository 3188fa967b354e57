#!/usr/bin/env bash
# Builds .venv-latest, a hybrid for testing: rachis and current libraries from PyPI, under the CLI
# and plugins of Debian sid. Exits with 3 if a registry answers but no longer holds those packages.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

venv=$PWD/.venv-latest
framework='rachis==2026.4.*'
from_sid=(q2-feature-table q2-taxa q2-types q2cli q2templates)

gone() {
    echo "$1 has left its registry, so the latest stack cannot be built." >&2
    exit 3
}

install_debian_packages ca-certificates chromium debian-archive-keyring firefox-esr python3-venv
/usr/bin/python3 -m venv "$venv"
pip=("$venv/bin/python" -m pip --quiet)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# apt gets a state of its own, so that the system never learns of sid.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"
mkdir -p "$work/lists/partial"
sid=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
    -o Dir::State::Status=/dev/null -o "Dir::Cache=$work" -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
apt-get "${sid[@]}" --quiet --error-on=any update
for package in "${from_sid[@]}"; do
    [[ -n $(apt-cache "${sid[@]}" madison "$package") ]] || gone "$package"
done
(cd "$work" && apt-get "${sid[@]}" --quiet download "${from_sid[@]}")

if ! "${pip[@]}" download --no-deps --dest "$work" "$framework"; then
    "${pip[@]}" download --no-deps --dest "$work" pip # fails too if the registry is merely out of reach
    gone "$framework"
fi
"${pip[@]}" install "$framework" click==8.1.8 decorator ijson jinja2 scikit-bio seaborn 'setuptools<81' \
    --editable '.[test]'

site=$(site_packages "$venv")
for archive in "$work"/*.deb; do
    dpkg --extract "$archive" "$work/sid"
done
cp -r "$work"/sid/usr/lib/python3/dist-packages/. "$site"
# rachis refuses this name in one of q2-feature-table's usage examples, which the CLI renders.
sed -i "s/'visual summary'/'visual_summary'/" "$site/q2_feature_table/_examples.py"
cp scripts/qiime2_alias.py "$site"
echo "import qiime2_alias" >"$site/qiime2_alias.pth"
install_launcher "$venv"
