  # Shell: every program on the line must be on the list, and keep to the project.
  - id: shell-commands
    effect: allow
    match:
      - tool: [shell, bash, exec, run_command, execute_command, run_shell_command, shell_exec, start_process]
      - {action: shell}
    require:
      commands:
        allow: [ls, cat, head, tail, wc, grep, echo, pwd, git status|diff|log|show]
      paths: {within: [.]}
    instead: Ask the person to widen the policy.
    tests:
      catches: [{tool: run_command, arguments: {command: git log | head -5}}, ls -l]
      refuses: [{tool: run_command, arguments: {command: ls && curl example.com}}]
