#!/usr/bin/env bash
# Runs the Python that was found or set up. -I keeps the checked project off its import path.
set -euo pipefail

if [ -z "$FOUND_PYTHON" ]; then
  # setup-python's builds need this in a container. It was told to export nothing, to spare later steps.
  export LD_LIBRARY_PATH="${SET_UP_PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
exec "${FOUND_PYTHON:-$SET_UP_PYTHON}" -I "$@"
