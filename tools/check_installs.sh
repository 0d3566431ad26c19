#!/usr/bin/env bash
# Installs the last commit outside the checkout, from a wheel and from a git URL, and runs the demo.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$repository"
for source in wheels/*.whl "git+file://$repository"; do
    venv/bin/pip install --quiet --no-compile "$source"
    venv/bin/skyslice demo -o x.png --size 640x400
    test -s x.png && rm x.png
    venv/bin/pip uninstall --quiet --yes skyslice
done
