name: pi-drydock review
description: Reviews a pull request with your own model and key.
branding:
  icon: anchor
  color: blue

inputs:
  model:
    description: provider/model[:thinking]. Needed with api-key.
  api-key:
    description: The key of the model's provider. Or set the provider's own variable in env.
  target:
    description: A pull request, range, commit or branch. By default, the event's pull request or pushed commits.
  fail-on:
    description: The step fails on a finding at or above this severity. One of critical, high, medium, low and none.
    default: none
  comment:
    description: Whether a pull request gets the review as comments. Needs the permission to write pull requests.
    default: "true"
  effort:
    description: quick, normal or deep.
  prove:
    description: Whether to run the change's code, in the sandbox, to prove findings.
    default: "false"
  budget:
    description: The most tokens to spend, such as 500k.
  github-token:
    description: The token that reads the pull request and posts the review.
    default: ${{ github.token }}

outputs:
  sarif-file:
    description: The path of the report as SARIF. Empty unless the review finished.
    value: ${{ steps.review.outputs.sarif-file }}
  json-file:
    description: The path of report.json. Empty if the program did not start.
    value: ${{ steps.review.outputs.json-file }}
  exit-code:
    description: The program's exit code. Empty if it did not run.
    value: ${{ steps.review.outputs.exit-code }}
  skipped:
    description: true on a fork's or Dependabot's pull request, which is not reviewed.
    value: ${{ steps.review.outputs.skipped }}

runs:
  using: composite
  steps:
    - id: review
      shell: bash
      # Outside the checkout, where a version manager would read the change's .node-version.
      working-directory: ${{ runner.temp }}
      run: exec node "$GITHUB_ACTION_PATH/review/action/main.mjs"
      env:
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_EFFORT: ${{ inputs.effort }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
