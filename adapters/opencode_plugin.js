// Written by `fence init opencode` as the hook for every tool; `fence uninstall opencode` removes it.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const settings = __SETTINGS__
const isInstalled = () => settings.command.every((path) => existsSync(path))

const ask = (envelope) =>
  new Promise((resolve) => {
    const [python, client] = settings.command
    const failed = (cause) => resolve({ systemMessage: `Fence failed: ${cause}, so this call was not checked.` })
    const child = spawn(python, ["-I", "-S", client, "opencode"], {
      cwd: envelope.directory,
      stdio: ["pipe", "pipe", "ignore"],
      timeout: settings.seconds * 1000,
    })
    let reply = ""
    child.stdout.on("data", (chunk) => (reply += chunk))
    child.on("error", (error) => failed(error.message))
    child.on("close", (status) => {
      try {
        status === 0 ? resolve(JSON.parse(reply || "{}")) : failed(`it ended with status ${status}`)
      } catch (error) {
        failed(error.message)
      }
    })
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(envelope))
  })

export const Fence = async ({ directory, worktree, client }) => {
  const relay = async (event, input, output, variant) => {
    const reply = isInstalled() ? await ask({ event, directory, worktree, input, output }) : { systemMessage: settings.missing }
    // There is no terminal interface to show it under `opencode run`.
    if (reply.systemMessage) client.tui.showToast({ body: { message: reply.systemMessage, variant } }).catch(() => {})
    if (reply.decision === "deny") throw new Error(reply.reason)
  }
  return {
    "tool.execute.before": (input, output) => relay("tool.execute.before", input, output, "warning"),
    event: async ({ event }) => event.type === "session.created" && relay("event", event, {}, "info"),
    "experimental.chat.system.transform": async (_input, output) => {
      if (!isInstalled()) output.system.push(settings.missing)
    },
  }
}
