name: goldset
description: Check a golden set, compare a pull request with its base, or gate a release

inputs:
  command:
    description: check, compare or gate; or install, which only puts goldset on PATH
    required: true
  system:
    description: The candidate, for compare and gate
  base:
    description: The branch, tag or commit to hold it against. By default, where the pull request left its target
  baseline:
    description: Another system to hold it against, in place of SYSTEM@base
  against:
    description: For gate, a pinned run to hold it against, in place of a system
  args:
    description: More flags for each run or for the gate, one on each line, such as --repeats=3
  fail-if-worse:
    description: Whether compare fails when the candidate is shown to be worse, or the comparison is incomplete
    default: 'false'
  comment:
    description: Whether compare keeps a comment on the pull request, where the job may write one
    default: 'true'
  token:
    description: The token that writes the comment
    default: ${{ github.token }}
  directory:
    description: Where to look for the set
    default: .

outputs:
  decision:
    description: The gate's pass, fail, inconclusive, refused or error
    value: ${{ steps.command.outputs.decision }}
  reports:
    description: The folder with the HTML and JUnit reports of compare and gate
    value: ${{ steps.command.outputs.reports }}

runs:
  using: composite
  steps:
    - id: binary
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" locate

    - id: cache
      if: steps.binary.outputs.built != 'true'
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.folder }}

    # A job that has Go keeps its version: go itself fetches a newer one for this build.
    - if: steps.binary.outputs.go != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" install
      env:
        INPUT_FOLDER: ${{ steps.binary.outputs.folder }}

    # Saved now, before any of the repository's own code has run.
    - if: steps.install.outputs.fresh == 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.folder }}

    - id: command
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" command
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SYSTEM: ${{ inputs.system }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_IF_WORSE: ${{ inputs.fail-if-worse }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
