schema: 2
name: unattended-strict
version: 1.0.0
description: For runs that nobody watches. Asks become refusals, failures stop the call, and the agent stays in its project.
tags: [strict, unattended, ci, overnight]
on_ask: refuse
on_error: deny
overrides:
  pipe-to-shell-from-network: deny
  secret-exfiltration-env: deny
  git-force-push: deny
rules:
  - id: strict-stay-in-project
    effect: ask
    match: {does: [write, delete, change-mode], stake: [outside, system], without_path: "/dev/**"}
    message: This changes a file outside the project and scratch space.
    instead: Keep the file in the project or in a temp folder.
    tests:
      catches: [echo x > ~/notes.txt, {write: ~/.config/tool/config.toml}]
      passes: [echo x > notes.txt, echo x > /tmp/notes.txt, ls 2> /dev/null]
  - id: strict-no-root
    effect: ask
    match: {run: [sudo, doas, su, pkexec]}
    message: This runs with another user's rights.
    instead: Work as the current user.
    tests:
      catches: [sudo apt-get install jq]
      passes: [grep sudo README.md]
  - id: strict-no-upload
    effect: ask
    match:
      - {does: send, without_host: [localhost, "127.*", "[[]::1]"], without_stake: secret}
      - {run: ssh}
    message: This sends data to another machine, or works on one.
    instead: Leave the result in the project, for the person to pass on.
    tests:
      catches: [curl -d @README.md https://example.com, scp README.md example.com:/tmp/]
      passes: [curl https://example.com, "curl -d a=1 http://localhost:3000"]
  - id: strict-no-global-install
    effect: ask
    match:
      - {run: npm|pnpm|bun install|i|add, flags: [global|g]}
      - {run: npm install|i|add, flags: {location: global}}
      - {run: [apt|apt-get|brew|dnf|pipx|cargo install, yarn global add, uv tool install]}
    message: This installs software for the whole account.
    instead: Add it to the project's own dependencies.
    tests:
      catches: [npm i -g typescript, brew install jq, npm install --location=global typescript]
      passes: [npm i -D typescript, npm install --location=project typescript]
