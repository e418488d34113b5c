name: inktrace
description: Shows where a pull request reads as AI-written, beside what its author disclosed.
branding:
  icon: search
  color: gray-dark

inputs:
  token:
    description: Reads the repository and writes the comment and labels.
    default: ${{ github.token }}
  pull-request:
    description: The pull request's number, for an event that names none, such as workflow_dispatch or schedule.
    default: ""
  policy:
    description: advise, require-disclosure or block. Without it, the policy in the base branch's .inktrace.yaml.
    default: ""
  waiver-label:
    description: A pull request with this label passes whatever the policy. Empty turns waivers off.
    default: inktrace-waived
  comment:
    description: auto (only when there is something to report), always or never.
    default: auto
  comment-author:
    description: The login that a GitHub App's token comments as, such as my-app[bot].
    default: ""
  labels:
    description: "Lines of `outcome: label`, for any outcome or disclosure state."
    default: ""
  annotations:
    description: Mark the ten strongest flags in the diff.
    default: "false"
  sarif-file:
    description: Where to write a SARIF report, relative to the workspace.
    default: ""
  quiet:
    description: Publish nothing but the outputs.
    default: "false"
  skip-authors:
    description: Logins whose changes are not checked, separated by commas or spaces.
    default: ""
  skip-associations:
    description: Associations whose pull requests are not checked, such as OWNER, MEMBER, COLLABORATOR.
    default: ""
  skip-bots:
    description: Do not check bots, other than coding agents.
    default: "true"
  skip-drafts:
    description: Do not check drafts.
    default: "false"
  extras:
    description: torch installs what the published models need.
    default: ""
  trust:
    description: Published model revisions whose code may run, separated by spaces.
    default: ""

outputs:
  outcome:
    description: flagged, not_flagged, too_short, skipped or error.
    value: ${{ steps.publish.outputs.outcome }}
  flagged:
    description: true if the verdict is flagged.
    value: ${{ steps.publish.outputs.flagged }}
  false-positive-rate:
    description: The verdict's rate, such as 0.005. Empty where none applies.
    value: ${{ steps.publish.outputs.false-positive-rate }}
  disclosure:
    description: agent_authored, declared_ai, declared_none or unanswered. Empty where it was not read.
    value: ${{ steps.publish.outputs.disclosure }}
  flagged-parts:
    description: The number of flagged functions, blocks, paragraphs, windows and messages.
    value: ${{ steps.publish.outputs.flagged-parts }}
  flagged-papers:
    description: The number of flagged papers.
    value: ${{ steps.publish.outputs.flagged-papers }}
  passed:
    description: false if the policy fails the check.
    value: ${{ steps.publish.outputs.passed }}
  skipped:
    description: Why the change was not checked. Empty if it was.
    value: ${{ steps.publish.outputs.skipped }}
  sarif-file:
    description: The SARIF report's path, if one was written.
    value: ${{ steps.publish.outputs.sarif-file }}
  comment-url:
    description: The comment's address, if there is one.
    value: ${{ steps.publish.outputs.comment-url }}

# No step runs in the workspace, and Python runs with -I: a checkout of the pull request must not be importable.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.12"
        update-environment: false

    - id: plan
      name: Choose a private environment
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_EXTRAS: ${{ inputs.extras }}
      run: '"$PYTHON" -I "$GITHUB_ACTION_PATH/github_action/install.py" plan'

    - id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.environment }}
        key: ${{ steps.plan.outputs.key }}

    - name: Install inktrace
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_EXTRAS: ${{ inputs.extras }}
      run: '"$PYTHON" -I "$GITHUB_ACTION_PATH/github_action/install.py" install'

    # Saved here rather than after the job, so that the cache is sealed before any contributor's file is read.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.environment }}
        key: ${{ steps.plan.outputs.key }}

    - name: Fetch the change
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PROGRAM: ${{ steps.plan.outputs.program }}
        FOLDER: ${{ steps.plan.outputs.folder }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_SKIP_AUTHORS: ${{ inputs.skip-authors }}
        INPUT_SKIP_ASSOCIATIONS: ${{ inputs.skip-associations }}
        INPUT_SKIP_BOTS: ${{ inputs.skip-bots }}
        INPUT_SKIP_DRAFTS: ${{ inputs.skip-drafts }}
        INPUT_TRUST: ${{ inputs.trust }}
      run: '"$PROGRAM" fetch "$FOLDER"'

    - name: Score it, without a token
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PROGRAM: ${{ steps.plan.outputs.program }}
        FOLDER: ${{ steps.plan.outputs.folder }}
        GITHUB_TOKEN: ""
        GH_TOKEN: ""
      run: '"$PROGRAM" scan "$FOLDER"'

    - id: publish
      name: Publish the report
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PROGRAM: ${{ steps.plan.outputs.program }}
        FOLDER: ${{ steps.plan.outputs.folder }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        INPUT_LABELS: ${{ inputs.labels }}
        INPUT_ANNOTATIONS: ${{ inputs.annotations }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_QUIET: ${{ inputs.quiet }}
      run: '"$PROGRAM" publish "$FOLDER"'
