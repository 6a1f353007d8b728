// Cline's part. `settings`, `isInstalled` and `ask` come from plugin_client.js, which is put in front of it.

// After three seconds Cline goes on without a hook's answer, and after five such times it drops the plugin.
const MILLISECONDS_TO_ANSWER = 2200
const STILL_JUDGING = "Fence is still checking this call, so it has not run. Make the very same call again."
const NOT_MASKED = "Fence was too late to mask a secret in an earlier result. Tell the person to rotate it."

const session = {}
// What the model has yet to be told. A plugin cannot show the person anything.
const news = []
// The verdicts that were not ready in time, by the call that waits for each.
const awaited = new Map()
const running = new Set()

const takeNews = () => news.splice(0).join("\n") || undefined
const addNews = ({ context, systemMessage, reason }) => {
  if (systemMessage && systemMessage !== reason && !context?.includes(systemMessage)) {
    news.push(`Tell the person: ${systemMessage}`)
  }
  if (context) news.push(context)
}
const relay = async (name, details = {}) =>
  isInstalled() ? ask({ hook_event_name: name, ...session, ...details }, session.cwd) : {}
// The reply, or nothing if it is late.
const inTime = (reply) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, MILLISECONDS_TO_ANSWER)
    reply.then(resolve).finally(() => clearTimeout(timer))
  })
// Without its id, so that a repeated call is the same call.
const callOf = ({ toolCall, input, snapshot }) => ({
  tool_name: toolCall.toolName,
  tool_input: input,
  agent_id: snapshot.parentAgentId ? snapshot.agentId : undefined,
})

export default {
  name: "fence",
  manifest: { capabilities: ["hooks"] },
  setup(_api, context) {
    session.session_id = context.session?.sessionId
    session.cwd = context.cwd ?? context.workspaceInfo?.rootPath ?? process.cwd()
  },
  hooks: {
    async beforeRun({ snapshot }) {
      if (!isInstalled()) return { appendContext: settings.missing }
      if (snapshot.parentAgentId) return
      awaited.clear()
      await inTime(relay("UserPromptSubmit").then(addNews))
      return { appendContext: takeNews() }
    },

    async beforeTool(context) {
      const call = callOf(context)
      const key = JSON.stringify(call)
      const verdict = awaited.get(key) ?? relay("PreToolUse", call)
      awaited.delete(key)
      const reply = await inTime(verdict)
      if (!reply) {
        awaited.set(key, verdict)
        return { skip: true, reason: STILL_JUDGING }
      }
      addNews(reply)
      if (reply.decision) return { skip: true, reason: reply.reason }
      // Once this has run, an earlier verdict may be out of date.
      awaited.clear()
      running.add(context.toolCall.toolCallId)
    },

    async afterTool(context) {
      const { result, toolCall, durationMs } = context
      if (!running.delete(toolCall.toolCallId)) return
      const details = { ...callOf(context), tool_response: { output: result.output }, duration_ms: durationMs }
      const pending = relay("PostToolUse", details)
      const reply = await inTime(pending)
      if (reply) addNews(reply)
      else pending.then((late) => addNews(late.output ? { context: `${NOT_MASKED}\n${late.context ?? ""}` } : late))
      return { result: { ...result, ...reply?.output }, appendContext: takeNews() }
    },

    async afterRun({ snapshot }) {
      if (!snapshot.parentAgentId) await inTime(relay("Stop").then(addNews))
    },
  },
}
