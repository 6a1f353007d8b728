# The plugin's hook, for Claude Code and for Codex, which alone sets PLUGIN_ROOT.
agent=claude-code
[ -n "${PLUGIN_ROOT:-}" ] && agent=codex

for fence in "$(command -v fence)" "$HOME/.local/bin/fence" "$HOME/.venvs/fence/bin/fence"; do
  [ -x "$fence" ] && exec "$fence" hook "$agent" --plugin
done

while read -r _; do :; done
# The hook before each call says so, and once is enough.
[ "${1:-}" = later ] && exit 0
notice="Fence is not installed here, or is not on PATH, so its plugin checks no tool calls."
echo "{\"systemMessage\": \"$notice\", \"hookSpecificOutput\": {\"hookEventName\": \"${1:-PreToolUse}\", \"additionalContext\": \"$notice\"}}"
