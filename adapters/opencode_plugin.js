// OpenCode's part. `settings`, `isInstalled` and `ask` come from plugin_client.js, which is put in front of it.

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
    const reply = isInstalled() ? await ask(envelope, directory) : {}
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
