#!/bin/bash
# Runs actionlint on action.yml, and on the workflows of docs/ci.md that use it.
set -eu -o pipefail
top=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git init -q
mkdir -p .github/workflows
cp "$top/action.yml" .

# A workflow is a YAML block that begins with its name.
awk '/^```/ { file = "" }
	last == "```yaml" && /^name:/ { file = ".github/workflows/recipe" ++count ".yml" }
	file { sub(/OWNER\/fencepost@.*/, "./"); print >file }
	{ last = $0 }
	END { exit !count }' "$top/docs/ci.md"

# actionlint reads only the inputs and outputs of an action, so its steps become a workflow too.
{
	printf 'on:\n  workflow_call:\n    inputs:\n'
	sed -n '/^inputs:/,/^$/s/^  \([a-z-]*\):$/      \1: {type: string}/p' action.yml
	printf 'jobs:\n  action:\n    runs-on: ubuntu-24.04\n'
	sed -n '/^  steps:/,$s/^/  /p' action.yml
} >.github/workflows/steps.yml
actionlint
