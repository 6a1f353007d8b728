# Fence and the agents

- names: [fence]
  code: itself.fence

- names: [claude, codex, opencode]
  code: itself.agent
