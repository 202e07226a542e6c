#!/usr/bin/env bash
# Commits example/before and then example/after in example-project, and describes that as a push.
set -euo pipefail

git init --quiet --initial-branch main example-project
cd example-project
for side in before after; do
  cp -R "../example/$side/." .
  git add --all
  git -c user.name=example -c user.email=example@example.com commit --quiet --message "$side"
done

event=$RUNNER_TEMP/example-push.json
printf '{"ref": "refs/heads/main", "before": "%s", "after": "%s", "repository": {"default_branch": "main"}}' \
  "$(git rev-parse HEAD~1)" "$(git rev-parse HEAD)" >"$event"
# A step's `env` cannot replace the runner's own variables, but a file named in BASH_ENV can.
printf 'export GITHUB_EVENT_NAME=push GITHUB_EVENT_PATH=%q\n' "$event" >"$RUNNER_TEMP/example-push.env"
