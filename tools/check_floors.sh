#!/usr/bin/env bash
# Installs the lowest version allowed of every dependency and extra, and runs tests that use each.
# Arguments go to pytest, in place of those tests.
set -euo pipefail
cd "$(dirname "$0")/.."
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python=$scratch/bin/python

"${PYTHON:-python3}" -m venv "$scratch"
"$python" -m pip install --quiet uv
"$python" tools/floors.py >"$scratch/floors.txt"
"$python" -m uv pip install --quiet --python "$python" --only-binary :all: --requirement "$scratch/floors.txt" \
    ipykernel nbclient pytest pytest-xdist
"$python" -m uv pip install --quiet --python "$python" --no-deps .

tests=(
    tests/{fields,io,stored,tracks} tests/test_times.py
    tests/flat/test_flat.py tests/render/test_{poles,scene}.py
    tests/render/test_ensembles.py::test_the_command_takes_a_scheduler
    tests/app/test_{cli,documents,notebook,pointer,saving,server}.py
    tests/app/test_window.py::test_orbit_pan_zoom_and_close
    tests/running/test_{kernel_cache,private_parts}.py
    # These are slow, and use no library that the others do not.
    --ignore=tests/fields/test_{columns,expressions}.py --ignore=tests/io/test_corpus.py
    --ignore=tests/tracks/test_parcels.py
)
[ $# = 0 ] || tests=("$@")
"$python" -m pytest --quiet --disable-warnings -p no:cacheprovider --numprocesses "${JOBS:-2}" "${tests[@]}"
