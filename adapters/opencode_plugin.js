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

// A call that the person or a rule turned down ends in an error too, but has not run.
const DECLINED = /rejected permission|specified a rule|dismissed/i

export const Fence = async ({ directory, worktree, client }) => {
  const parents = new Map()
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session)
  const running = new Set()
  // What the model is to be told, where no tool's output can carry it.
  const untold = []

  const relay = async (event, session, input, output = {}, variant = "warning") => {
    const envelope = { event, directory, worktree, session: rootOf(session), input, output }
    const reply = isInstalled() ? await ask(envelope) : {}
    // There is no terminal interface to show it under `opencode run`.
    const message = isInstalled() || event !== "tool.execute.before" ? reply.systemMessage : settings.missing
    if (message) client.tui.showToast({ body: { message, variant } }).catch(() => {})
    return reply
  }
  const ended = async ({ tool, sessionID, callID }) => {
    if (!running.delete(callID)) return undefined
    return (await relay("tool.execute.after", sessionID, { tool, sessionID, callID })).context
  }

  return {
    "tool.execute.before": async (input, output) => {
      const reply = await relay("tool.execute.before", input.sessionID, input, output)
      if (reply.decision === "deny") throw new Error(reply.reason)
      running.add(input.callID)
    },
    "tool.execute.after": async (input, output) => {
      const context = await ended(input)
      if (!context) return
      if (Array.isArray(output?.content)) output.content.push({ type: "text", text: context })
      else if (typeof output?.output === "string") output.output += `\n\n${context}`
      else untold.push(context)
    },
    "chat.message": async ({ sessionID }) => {
      if (parents.has(sessionID)) return
      const { context } = await relay("chat.message", sessionID, { sessionID })
      if (context) untold.push(context)
    },
    event: async ({ event }) => {
      const { info, part, sessionID } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID)
      else if (event.type === "session.created") await relay("event", sessionID, event, {}, "info")
      else if (event.type === "session.idle" && !parents.has(sessionID)) await relay("event", sessionID, event)
      else if (part?.type === "tool" && part.state?.status === "error") {
        // A tool that throws gets no "tool.execute.after".
        if (DECLINED.test(part.state.error)) running.delete(part.callID)
        untold.push(ended(part))
      }
    },
    "experimental.chat.system.transform": async (_input, output) => {
      if (!isInstalled()) output.system.push(settings.missing)
      output.system.push(...(await Promise.all(untold.splice(0))).filter(Boolean))
    },
  }
}
