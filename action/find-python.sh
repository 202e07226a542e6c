#!/usr/bin/env bash
# Sets the step output `python` to a Python that the pinned wheels fit, if the runner has one.
set -euo pipefail

# Out of the checkout, whose .python-version would steer a version manager's shim.
cd "$RUNNER_TEMP"

suitable='
import sys, pip, ssl
assert sys.implementation.name == "cpython" and (3, 11) <= sys.version_info < (3, 16)
print(sys.executable, end="")'

for name in python3 python python3.{15,14,13,12,11}; do
  if python=$("$name" -I -c "$suitable" 2>/dev/null); then
    echo "python=$python" >>"$GITHUB_OUTPUT"
    break
  fi
done
