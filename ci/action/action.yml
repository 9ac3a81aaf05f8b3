name: sdtkit probe gate
description: Fail when the static probes in finished packages are missing, broken or changed
inputs:
  packages:
    description: Packages, trees or binaries to check as one set; globs, separated by white space
    required: true
  options:
    description: Options for sdtkit verify, such as --against probes.d, --strict or --none
    default: ""
  baseline:
    description: An earlier package or probes.json, whose probes must all still be there
    default: ""
  cover:
    description: A shell command, such as make check, during which every probe must fire
    default: ""
  reports:
    description: The directory for the reports
    default: sdt-reports
runs:
  using: composite
  steps:
    # The inputs travel in the environment, so that the shell never reads them as code.
    - id: build
      shell: sh
      env:
        SDT_COVER: ${{ inputs.cover }}
      run: |
        cache=$RUNNER_TEMP/sdtkit-gate
        key=$("$GITHUB_ACTION_PATH/../cached-build" --key ${SDT_COVER:+--tracing} "$cache")
        printf '%s\n' "key=$key" "path=$cache/$key" >>"$GITHUB_OUTPUT"
    - id: restore
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.path }}
    - id: gate
      shell: sh
      env:
        SDT_PACKAGES: ${{ inputs.packages }}
        SDT_OPTIONS: ${{ inputs.options }}
        SDT_BASELINE: ${{ inputs.baseline }}
        SDT_COVER: ${{ inputs.cover }}
        SDT_REPORTS: ${{ inputs.reports }}
      run: >-
        "$GITHUB_ACTION_PATH/../probe-gate" --baseline="$SDT_BASELINE" --reports="$SDT_REPORTS"
        --cache="$RUNNER_TEMP/sdtkit-gate" --cover="$SDT_COVER" $SDT_OPTIONS $SDT_PACKAGES
    # Also when the gate fails. A failed build leaves nothing to save.
    - if: ${{ !cancelled() && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.path }}
