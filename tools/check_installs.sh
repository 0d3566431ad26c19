#!/usr/bin/env bash
# Installs the last commit outside the checkout, from a wheel and from a git URL, and runs the demo.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$repository"
install_and_write() {
    venv/bin/pip install --quiet --no-compile "$1"
    venv/bin/skyslice demo -o "$2"
    test -s "$2"
    venv/bin/pip uninstall --quiet --yes skyslice
}
install_and_write wheels/*.whl demo.png
install_and_write "git+file://$repository" demo.json
