- id: queuesafe
  name: queuesafe
  description: Stops edits that break Laravel jobs already waiting in the queue.
  entry: queuesafe check --staged
  language: python
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  # A commit that only deletes a job gives pre-commit no file to match.
  always_run: true
  pass_filenames: false
  require_serial: true
  # Shows a remark on a passing commit. When all is well there is no output.
  verbose: true
