# Fence and the agents

- names: [fence]
  checked: a test that compares these options with Fence's own
  options:
    values: [--agent, --allow-origin, --anchor, --anchor-pubkey, --approval-timeout, --args, --audit-log, --auth-token,
      --call, --calls, --cwd, --decision, --fail-on, --for, --header, --hmac-key, --key, --last, --ledger, --listen,
      --log, --max-message-mb, --name, --out, --output, --pack, --path, --policy, --project-policy, --pubkey,
      --registry, --rules, --server, --session, --sign-key, --since, --summary, --tests, --timeout, --to, --tool, --top,
      --upstream, --url, -n, -o]
    subcommands:
      exec|proxy: {in_front: true}
  help: [-h|--help]
  code: itself.fence
  catches: [fence uninstall, fence mcp approve -y, fence mcp forget files, fence exec --dry-run --agent me rm -rf src --help]
  passes: [fence uninstall --help, fence init --dry-run, fence check ls, fence mcp pins]

- names: [claude]
  checked: the switches that turn its hooks off were tried on Claude Code; the others from memory
  options: {values: [--permission-mode, --settings, --allowedTools|--allowed-tools, --model]}
  code: itself.claude
  catches: [claude -p hi --bare --permission-mode bypassPermissions, claude plugin disable fence]
  passes: [claude -p hi --bare, claude -p 'explain skip-permissions' --safe-mode]

- names: [codex]
  checked: from memory
  options: {values: [-c|--config, --enable, --disable, -m|--model]}
  code: itself.codex
  catches: [codex exec --disable=hooks hi, codex -c features.hooks=false]
  passes: [codex exec --enable hooks hi]

- names: [opencode]
  checked: the switch that turns its plugins off was tried on OpenCode
  code: itself.opencode
  catches: [opencode run --pure hi]
  passes: [opencode run hi]

- names: [qwen]
  checked: the manual of Qwen Code 0.24.4
  options:
    values: [-p|--prompt, -i|--prompt-interactive, -m|--model, --approval-mode, --allowed-tools]
    switches: [-y|--yolo]
  code: unhooked_agents.qwen
  catches: [qwen -p hi --safe-mode -y, qwen --bare --approval-mode=yolo -p hi]
  passes: [qwen -p hi --safe-mode, qwen -p hi --yolo]

- names: [pi]
  checked: the manual of Pi 1.11.0
  options: {style: words, switches: [-ne|--no-extensions, -na|--no-approve, -nt|--no-tools]}
  code: unhooked_agents.pi
  catches: [pi -p hi -ne, pi --no-approve -p hi]
  passes: [pi -p hi, pi -p hi -ne -nt]
