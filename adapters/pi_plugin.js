// Pi's part. `settings`, `isInstalled` and `ask` come from plugin_client.js, which is put in front of it.

export default (pi) => {
  // What the model has yet to be told. It goes with the next result or prompt.
  const news = []
  const takeNews = () => news.splice(0).join("\n")
  const relay = async (ctx, name, details = {}, level = "warning") => {
    if (!isInstalled()) return {}
    const session = { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd }
    const reply = await ask({ hook_event_name: name, ...session, ...details }, ctx.cwd)
    if (reply.systemMessage && reply.systemMessage !== reply.reason) ctx.ui.notify(reply.systemMessage, level)
    if (reply.context) news.push(reply.context)
    return reply
  }
  const callOf = (event) => ({ tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId })

  pi.on("session_start", async (_event, ctx) => {
    await relay(ctx, "SessionStart", {}, "info")
  })

  pi.on("input", async (event, ctx) => {
    // A prompt that is typed while the agent works joins the turn that is under way.
    if (event.source !== "extension" && !event.streamingBehavior) await relay(ctx, "UserPromptSubmit")
  })

  pi.on("before_agent_start", () => {
    if (!isInstalled()) return { message: { customType: "fence", content: settings.missing, display: true } }
    if (news.length > 0) return { message: { customType: "fence", content: takeNews(), display: false } }
  })

  pi.on("tool_call", async (event, ctx) => {
    const { decision, reason } = await relay(ctx, "PreToolUse", callOf(event))
    if (!decision) return
    if (decision === "ask" && ctx.hasUI) {
      if ((await ctx.ui.select(reason, ["No", "Yes"], { signal: ctx.signal })) === "Yes") return
      return { block: true, reason: `The person said no.\n${reason}` }
    }
    return { block: true, reason }
  })

  pi.on("tool_result", async (event, ctx) => {
    const result = { content: event.content, structuredContent: event.structuredContent }
    const { output = result } = await relay(ctx, "PostToolUse", { ...callOf(event), tool_response: result })
    // The result of a call that a script makes goes to that script, and not to the model.
    const told = event.parentToolCallId ? "" : takeNews()
    if (told) return { ...output, content: [...output.content, { type: "text", text: told }] }
    if (output !== result) return output
  })

  pi.on("agent_settled", async (_event, ctx) => {
    await relay(ctx, "Stop")
  })
}
