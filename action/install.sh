#!/usr/bin/env bash
# Installs the pinned wheels into a folder of their own, and sets the step output `packages` to it.
set -euo pipefail

action="$GITHUB_ACTION_PATH/action"
cd "$RUNNER_TEMP"
export PIP_ROOT_USER_ACTION=ignore
packages=$(mktemp -d "$RUNNER_TEMP/queuesafe-packages-XXXXXX")

install_pinned() {
  # Most of these modules are never imported, so compiling them all would be time lost.
  bash "$action/python.sh" -m pip install --quiet --disable-pip-version-check --no-input --no-compile \
    --require-hashes --only-binary :all: --no-deps --target "$packages" --requirement "$action/$1"
}

if ! install_pinned requirements.txt; then
  reason="pip could not install its parsers, for the reason that it gives in the log."
  echo "::error title=queuesafe could not check this change::$reason"
  echo "### ⚠️ queuesafe could not check this change: $reason" >>"$GITHUB_STEP_SUMMARY"
  exit 2
fi
echo "packages=$packages" >>"$GITHUB_OUTPUT"

# The verdict needs none of these. If they are missing when there is something to post, the next step warns.
if [[ -n $STATUS || ($COMMENT != false && $GITHUB_EVENT_NAME == pull_request*) ]]; then
  install_pinned comment.txt || true
fi
