declare const ID: string

interface Session {
  /** What each request's system prompt gets. OpenCode stores none of it. */
  notes: string[]
  /** The prompts that terret has not been told of. */
  prompts: string[]
  /** What every payload holds, once the session has started. */
  payload?: Payload
  /** Version 1: the id of the last summary. */
  summary?: string
  isCompacted?: boolean
}

/** The sessions of one folder. No method throws, since that would fail the user's turn. */
class Sessions {
  readonly #known = new Map<string, Session>()
  readonly #cwd: string
  readonly #parentOf: (id: string) => Promise<string | undefined>

  constructor(cwd: string, parentOf: (id: string) => Promise<string | undefined>) {
    this.#cwd = cwd
    this.#parentOf = parentOf
  }

  get(id: string): Session {
    const session: Session = this.#known.get(id) ?? { notes: [], prompts: [] }
    this.#known.set(id, session)
    return session
  }

  /** Tells terret all that has happened since the last request. */
  async beforeRequest(id: string, isOld: boolean): Promise<void> {
    const session: Session = this.get(id)
    if (!session.payload || session.isCompacted) {
      const source: string = session.isCompacted ? "compact" : isOld ? "resume" : "startup"
      const payload: Payload = await this.#payload(id)
      session.payload = payload
      session.isCompacted = false
      session.notes = [await tell(payload.agent_id ? "SubagentStart" : "SessionStart", { ...payload, source })]
      if (source === "compact") await tell("PostCompact", payload)
    }
    for (const prompt of session.prompts.splice(0)) {
      session.notes.push(await tell("UserPromptSubmit", { ...session.payload, prompt }))
    }
    session.notes = session.notes.filter(Boolean)
  }

  async beforeCompaction(id: string): Promise<void> {
    await tell("PreCompact", await this.#payload(id))
  }

  async afterTurn(id: string): Promise<void> {
    const payload: Payload | undefined = this.#known.get(id)?.payload
    if (payload) await tell(payload.agent_id ? "SubagentStop" : "Stop", payload)
  }

  async #payload(id: string): Promise<Payload> {
    const parent: string | undefined = await this.#parentOf(id).catch((): undefined => undefined)
    return { session_id: parent ?? id, cwd: this.#cwd, agent_id: parent && id }
  }
}

interface Message {
  info: { id: string; sessionID: string; role: string; summary?: unknown; error?: unknown }
}

interface Part {
  type: string
  text?: string
  synthetic?: boolean
}

interface Version1 {
  directory: string
  client: { session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } }
}

interface Version2 {
  location: { directory: string }
  session?: {
    get(request: { sessionID: string }): Promise<{ parentID?: string }>
    hook<Event>(name: string, handler: (event: Event) => Promise<void>): Promise<unknown>
  }
  event: { subscribe(): AsyncIterable<{ type: string; data: { sessionID: string } }> }
}

interface InSession {
  sessionID: string
}

async function server({ client, directory }: Version1): Promise<Record<string, unknown>> {
  const sessions = new Sessions(directory, async (id: string) => (await client.session.get({ path: { id } })).data?.parentID)
  return {
    "chat.message": async ({ sessionID }: InSession, { parts }: { parts: Part[] }): Promise<void> => {
      const typed: Part[] = parts.filter((part: Part): boolean => part.type === "text" && !part.synthetic)
      if (typed.length > 0) sessions.get(sessionID).prompts.push(typed.map((part: Part) => part.text).join("\n"))
    },
    // Unlike the event that follows a compaction, this cannot come after the next request.
    "experimental.chat.messages.transform": async (_: unknown, { messages }: { messages: Message[] }): Promise<void> => {
      if (messages.length === 0) return
      const id: string = messages[0].info.sessionID
      const session: Session = sessions.get(id)
      const replies = messages.map(({ info }: Message) => info).filter(({ role }): boolean => role === "assistant")
      const summary: string | undefined = replies.filter((reply): boolean => reply.summary === true && !reply.error).pop()?.id
      session.isCompacted = Boolean(session.payload && summary && summary !== session.summary)
      session.summary = summary ?? session.summary
      await sessions.beforeRequest(id, replies.length > 0)
    },
    "experimental.chat.system.transform": async ({ sessionID }: Partial<InSession>, { system }: { system: string[] }): Promise<void> => {
      if (sessionID) system.push(...sessions.get(sessionID).notes)
    },
    "experimental.session.compacting": ({ sessionID }: InSession): Promise<void> => sessions.beforeCompaction(sessionID),
    event: async ({ event }: { event: { type: string; properties: InSession } }): Promise<void> => {
      if (event.type === "session.idle") await sessions.afterTurn(event.properties.sessionID)
    },
  }
}

async function setup({ session, location, event }: Version2): Promise<void> {
  // Version 1 calls this too, without a session.
  if (!session) return
  const sessions = new Sessions(location.directory, async (sessionID: string) => (await session.get({ sessionID })).parentID)
  await session.hook("prompt", async ({ sessionID, prompt }: InSession & { prompt: { text: string } }): Promise<void> => {
    sessions.get(sessionID).prompts.push(prompt.text)
  })
  await session.hook("compaction", async ({ sessionID }: InSession): Promise<void> => {
    const known: Session = sessions.get(sessionID)
    if (!known.isCompacted) await sessions.beforeCompaction(sessionID)
    known.isCompacted = true
  })
  type Request = InSession & { messages: { role: string }[]; system: Part[] }
  await session.hook("context", async ({ sessionID, messages, system }: Request): Promise<void> => {
    await sessions.beforeRequest(sessionID, messages.some(({ role }): boolean => role === "assistant"))
    system.push(...sessions.get(sessionID).notes.map((text: string): Part => ({ type: "text", text })))
  })
  const listen = async (): Promise<void> => {
    for await (const { type, data } of event.subscribe()) {
      if (type === "session.compaction.failed") sessions.get(data.sessionID).isCompacted = false
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) await sessions.afterTurn(data.sessionID)
    }
  }
  listen().catch((): void => {})
}

export default { id: ID, server, setup }
