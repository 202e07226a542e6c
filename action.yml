name: queuesafe
description: Stops edits that break Laravel jobs already waiting in the queue
branding:
  icon: layers
  color: red

inputs:
  token:
    description: Fetches commits that the checkout lacks, and posts the comment and the status.
    default: ${{ github.token }}
  path:
    description: Where the repository is checked out, as given to actions/checkout.
    default: .
  comment:
    description: Whether to keep a comment on the pull request, true or false.
    default: "true"
  comment-key:
    description: Names the comment. By default each workflow, job and step has its own.
    default: ""
  comment-author:
    description: The login that the token comments as.
    default: github-actions[bot]
  status:
    description: Also post a commit status under this name, which must differ from the job's.
    default: ""

outputs:
  passed:
    description: true when the gate is open; false when it is closed or the change could not be checked.
    value: ${{ steps.check.outputs.passed || 'false' }}
  blocking:
    description: How many findings keep the gate closed.
    value: ${{ steps.check.outputs.blocking }}
  breaking:
    description: How many findings are breaking, documented or not.
    value: ${{ steps.check.outputs.breaking }}
  unverified:
    description: How many findings are unverified, documented or not.
    value: ${{ steps.check.outputs.unverified }}
  rollout:
    description: How many findings concern old workers or a rollback.
    value: ${{ steps.check.outputs.rollout }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Find Python
      id: find
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/find-python.sh"

    - name: Set up Python
      id: setup
      if: steps.find.outputs.python == ''
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install queuesafe
      id: install
      shell: bash
      env:
        FOUND_PYTHON: ${{ steps.find.outputs.python }}
        SET_UP_PYTHON: ${{ steps.setup.outputs.python-path }}
        COMMENT: ${{ inputs.comment }}
        STATUS: ${{ inputs.status }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Check queued payloads
      id: check
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        FOUND_PYTHON: ${{ steps.find.outputs.python }}
        SET_UP_PYTHON: ${{ steps.setup.outputs.python-path }}
        PACKAGES: ${{ steps.install.outputs.packages }}
        GITHUB_TOKEN: ${{ inputs.token }}
        COMMENT: ${{ inputs.comment }}
        COMMENT_KEY: ${{ inputs.comment-key }}
        COMMENT_AUTHOR: ${{ inputs.comment-author }}
        STATUS: ${{ inputs.status }}
      run: |
        action="$GITHUB_ACTION_PATH/action"
        bash "$action/python.sh" -S -X utf8 "$action/run.py" "$PACKAGES" github \
          --comment="$COMMENT" --comment-key="$COMMENT_KEY" --comment-author="$COMMENT_AUTHOR" --status="$STATUS"
