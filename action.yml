name: fencepost
description: Run a command under the fencepost heap debugger, with annotations and SARIF
branding:
  icon: shield
  color: green

inputs:
  run:
    description: Bash commands to check. Without any, fencepost is only installed and put on PATH.
    default: ''
  options:
    description: Options for fencepost, such as --baseline=known.json.
    default: ''
  working-directory:
    description: Where the commands run.
    default: .
  sarif-file:
    description: Where the SARIF report is written, relative to the working directory.
    default: fencepost.sarif
  upload-sarif:
    description: Whether to send the report to code scanning.
    default: 'true'
  category:
    description: Tells this report from the others of the same commit in code scanning.
    default: fencepost

outputs:
  status:
    description: fencepost's exit status.
    value: ${{ steps.run.outputs.status }}
  sarif:
    description: The absolute path of the SARIF report, if one was written.
    value: ${{ steps.run.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: locate
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" locate'
      shell: bash
    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.prefix }}
        key: ${{ steps.locate.outputs.key }}
    - run: '"$GITHUB_ACTION_PATH/packaging/action.sh" install'
      shell: bash
    # Saved now, because actions/cache would save nothing in a job that a finding fails.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.prefix }}
        key: ${{ steps.locate.outputs.key }}
    - id: run
      if: inputs.run != ''
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" run'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: ${{ inputs.category }}
