// Written by `fence init opencode` as the hook for every tool; `fence uninstall opencode` removes it.
import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { accessSync, constants, existsSync, lstatSync, readlinkSync } from "node:fs"
import { connect } from "node:net"
import { dirname } from "node:path"

const settings = __SETTINGS__
const [python, pythonClient] = settings.command
const isInstalled = () => settings.command.every((path) => existsSync(path))

// The socket's path and the protocol are those of Fence's resident/relay.py.
const PROTOCOL = "2"
const MOST_BYTES = 300_000
const MILLISECONDS_OF_SILENCE = 2000
const MILLISECONDS_OF_PATIENCE = 8200
const LONGEST_SOCKET_PATH = 100
const HASH_MODULUS = 2n ** 61n - 31n

const orElse = (fallback, attempt) => {
  try {
    return attempt()
  } catch {
    return fallback
  }
}

// Nothing, if others could have put a socket there.
const socketPath = () => {
  const view = orElse("", () => readlinkSync("/proc/self/ns/mnt"))
  const identity = Buffer.from(`${dirname(pythonClient)} ${dirname(python)} ${view}`)
  const name = `/fence-${process.getuid()}/${(BigInt(`0x${identity.toString("hex")}`) % HASH_MODULUS).toString(16)}`
  const folder = process.env.XDG_RUNTIME_DIR ?? ""
  const isUsable = folder.startsWith("/") && orElse(false, () => !accessSync(folder, constants.W_OK))
  const path = (isUsable && Buffer.byteLength(folder + name) < LONGEST_SOCKET_PATH ? folder : "/tmp") + name
  const status = lstatSync(dirname(path))
  return status.isDirectory() && status.uid === process.getuid() && (status.mode & 0o777) === 0o700 ? path : undefined
}

// Its answer's text, or nothing if it is absent, declines, dies or takes too long.
const askResident = (text, directory, id) =>
  new Promise((resolve) => {
    const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`)
    const request = Buffer.from([PROTOCOL, "call", id, directory, "opencode", "", ...variables, "", text].join("\0"))
    const path = orElse(undefined, socketPath)
    if (!path || request.length > MOST_BYTES) return resolve()
    const length = Buffer.alloc(8)
    length.writeUInt32BE(request.length, 4)

    const connection = connect(path)
    const finish = (answer) => {
      clearTimeout(patience)
      clearTimeout(silence)
      connection.destroy()
      resolve(answer)
    }
    const patience = setTimeout(finish, MILLISECONDS_OF_PATIENCE)
    let silence = setTimeout(finish, MILLISECONDS_OF_SILENCE)
    const chunks = []
    connection.on("data", (chunk) => {
      clearTimeout(silence)
      silence = setTimeout(finish, MILLISECONDS_OF_SILENCE)
      chunks.push(chunk)
      if (chunk.at(-1) === 0) finish(/^\.*=(.*)\0$/s.exec(Buffer.concat(chunks).toString())?.[1])
    })
    connection.on("error", () => finish())
    connection.on("close", () => finish())
    connection.write(Buffer.concat([length, request]))
  })

const ask = async (envelope) => {
  const text = JSON.stringify(envelope)
  const id = randomBytes(12).toString("hex")
  const started = Date.now()
  const answer = await askResident(text, envelope.directory, id).catch(() => undefined)
  const reply = answer === undefined ? undefined : orElse(undefined, () => JSON.parse(answer || "{}"))
  return reply ?? askPython(text, envelope.directory, `--tried=${id},${Date.now() - started}`)
}

const askPython = (text, directory, tried) =>
  new Promise((resolve) => {
    const failed = (cause) => resolve({ systemMessage: `Fence failed: ${cause}, so this call was not checked.` })
    const child = spawn(python, ["-I", "-S", pythonClient, tried, "opencode"], {
      cwd: directory,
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
    child.stdin.end(text)
  })

// A call that the person turned down ends in an error too. What changed while it waited is not its doing.
const DECLINED = /^The user rejected permission/
const BANNER = { variant: "info" }
// A toast is gone in five seconds otherwise, and the person may be looking elsewhere.
const WARNING = { variant: "warning", duration: 60_000 }

export const Fence = async ({ directory, worktree, client }) => {
  const parents = new Map()
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session)
  // By its id, what the person was told before each call that is running.
  const running = new Map()
  // Replies that no tool's output can carry to the model, by session. Each is kept until the turn ends, since the
  // next request may be only for a title.
  const news = new Map()
  const newsOf = (session) => news.get(rootOf(session)) ?? []
  const addNews = (session, reply) => news.set(rootOf(session), [...newsOf(session), reply])

  const relay = async (event, session, input, output = {}, toast = WARNING) => {
    const envelope = { event, directory, worktree, session: rootOf(session), masks: true, input, output }
    const reply = isInstalled() ? await ask(envelope) : {}
    const message = isInstalled() || event !== "tool.execute.before" ? reply.systemMessage : settings.missing
    // There is no terminal interface to show it under `opencode run`.
    if (message) client.tui.showToast({ body: { message, ...toast } }).catch(() => {})
    return reply
  }
  const ended = async ({ tool, sessionID, callID, args }, result) => {
    if (!running.delete(callID)) return {}
    return relay("tool.execute.after", sessionID, { tool, sessionID, callID, args }, result)
  }

  return {
    "tool.execute.before": async (input, output) => {
      const reply = await relay("tool.execute.before", input.sessionID, input, output)
      if (reply.context) addNews(input.sessionID, reply)
      if (reply.decision === "deny") throw new Error(reply.reason)
      running.set(input.callID, reply.systemMessage)
    },
    "tool.execute.after": async (input, output) => {
      const toldBefore = running.get(input.callID)
      const { output: text, content, structuredContent } = output ?? {}
      const reply = await ended(input, { output: text, content, structuredContent })
      if (reply.output) Object.assign(output, reply.output)
      // This is what the screen shows under a command, and it outlasts the toast.
      const told = [toldBefore, reply.systemMessage].filter(Boolean).join("\n")
      if (told && typeof output?.metadata?.output === "string") output.metadata.output += `\n\n${told}`
      if (!reply.context) return
      if (Array.isArray(output?.content)) output.content.push({ type: "text", text: reply.context })
      else if (typeof output?.output === "string") output.output += `\n\n${reply.context}`
      else addNews(input.sessionID, reply)
      // The agent that started a subagent does not see its outputs.
      if (parents.has(input.sessionID)) addNews(input.sessionID, reply)
    },
    "chat.message": async ({ sessionID }, output) => {
      // OpenCode itself writes a subagent's task, and the report of one that ran in the background.
      const isSynthetic = output?.parts?.length > 0 && output.parts.every((part) => part.synthetic)
      if (parents.has(sessionID) || isSynthetic) return
      addNews(sessionID, await relay("chat.message", sessionID, { sessionID }))
    },
    event: async ({ event }) => {
      const { info, part, sessionID } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID)
      else if (event.type === "session.created") await relay("event", sessionID, event, {}, BANNER)
      else if (event.type === "session.idle" && !parents.has(sessionID)) {
        news.delete(sessionID)
        await relay("event", sessionID, event)
      } else if (part?.type === "tool" && part.state?.status === "error") {
        // A tool that throws gets no "tool.execute.after". Nothing awaits this event, so the next request does.
        if (DECLINED.test(part.state.error)) running.delete(part.callID)
        else addNews(part.sessionID, ended({ ...part, args: part.state.input }, { error: part.state.error }))
      }
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!isInstalled()) output.system.push(settings.missing)
      for (const { context } of await Promise.all(newsOf(sessionID))) {
        if (context) output.system.push(context)
      }
    },
  }
}
