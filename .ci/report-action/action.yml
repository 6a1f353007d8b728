name: Fence report
description: Judges a file of tool calls against a policy, and uploads the report.
inputs:
  policy:
    description: The rule pack.
    required: true
  calls:
    description: The calls, as JSON Lines.
    required: true
  tests:
    description: A YAML file of calls with their expected decisions.
    default: ""
  fail-on:
    description: The decisions that fail the job, such as deny,ask.
    default: deny
  include-raw-audit:
    description: Whether to upload the audit log too.
    default: "false"
  artifact-name:
    description: The name of the uploaded report.
    default: fence-report
runs:
  using: composite
  steps:
    - name: Install Fence
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/fence"
        "$RUNNER_TEMP/fence/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.."
    - name: Judge the calls
      shell: bash
      env:
        POLICY: ${{ inputs.policy }}
        CALLS: ${{ inputs.calls }}
        TESTS: ${{ inputs.tests }}
        FAIL_ON: ${{ inputs.fail-on }}
        INCLUDE_RAW_AUDIT: ${{ inputs.include-raw-audit }}
      run: |
        fence="$RUNNER_TEMP/fence/bin/fence" out="$RUNNER_TEMP/fence-report"
        log="$(mktemp -d "$RUNNER_TEMP/fence-log.XXXXXX")/audit.jsonl"
        mkdir -p "$out" && rm -f "$out/audit.jsonl"
        # A broken policy fails here, and again below, where it is also reported.
        "$fence" check --rules "$POLICY" --call "$CALLS" --audit-log "$log" --dry-run > /dev/null || true
        status=0
        "$fence" report --policy "$POLICY" --calls "$CALLS" ${TESTS:+--tests "$TESTS"} \
          --audit-log "$log" --fail-on "$FAIL_ON" --out "$out" || status=$?
        if [ -f "$out/report.md" ]; then cat "$out/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
        if [ "$INCLUDE_RAW_AUDIT" = true ] && [ -f "$log" ]; then cp "$log" "$out/"; fi
        exit "$status"
    - name: Upload the report
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ runner.temp }}/fence-report
