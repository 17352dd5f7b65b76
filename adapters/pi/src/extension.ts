interface Context {
  cwd: string
  sessionManager: { getSessionId(): string; getEntries(): { type: string }[] }
}

interface Pi {
  on<Event>(name: string, handler: (event: Event, context: Context) => Promise<unknown>): void
}

/** Text for the model that is not in the session yet, and its place among the messages once it has one. */
interface Note {
  text: string
  index?: number
}

// A custom message, unlike a changed prompt, cannot pass for the user's words.
const MESSAGE = { customType: "terret", display: false } as const

export default function (pi: Pi): void {
  let notes: Note[] = []

  async function pass(event: string, context: Context, more: Partial<Payload> = {}): Promise<void> {
    const text: string = await tell(event, { session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...more })
    if (text) notes.push({ text })
  }

  pi.on("session_start", async ({ reason }: { reason: string }, context: Context): Promise<void> => {
    notes = []
    const isOld: boolean = context.sessionManager.getEntries().some(({ type }): boolean => type === "message")
    if (reason === "reload" && isOld) return
    await pass("SessionStart", context, { source: isOld ? "resume" : reason === "new" ? "clear" : "startup" })
  })

  pi.on("input", async ({ text, source }: { text: string; source: string }, context: Context): Promise<void> => {
    if (source !== "extension") await pass("UserPromptSubmit", context, { prompt: text })
  })

  pi.on("before_agent_start", async (): Promise<unknown> => {
    const content: string = notes.splice(0).map(({ text }: Note): string => text).join("\n\n")
    return content ? { message: { ...MESSAGE, content } } : undefined
  })

  // What comes up while a turn runs goes into each request, until the next prompt stores it.
  pi.on("context", async ({ messages }: { messages: unknown[] }): Promise<unknown> => {
    if (notes.length === 0) return undefined
    const extended: unknown[] = [...messages]
    for (const note of notes) {
      note.index ??= extended.length
      extended.splice(note.index, 0, { ...MESSAGE, role: "custom", content: note.text, timestamp: Date.now() })
    }
    return { messages: extended }
  })

  pi.on("session_before_compact", (_: unknown, context: Context): Promise<void> => pass("PreCompact", context))

  pi.on("session_compact", async (_: unknown, context: Context): Promise<void> => {
    // The places are those of messages that are gone. An answer that was never shown is still due.
    notes = notes.filter(({ index }: Note): boolean => index === undefined)
    await pass("SessionStart", context, { source: "compact" })
    await pass("PostCompact", context)
  })

  pi.on("agent_settled", (_: unknown, context: Context): Promise<void> => pass("Stop", context))
  pi.on("session_shutdown", (_: unknown, context: Context): Promise<void> => pass("SessionEnd", context))
}
