// Passes this agent's events to `terret hook`, and its answers to the model.
import { execFile } from "node:child_process"

declare const PROGRAM: string, ARGS: string[]

const EVENT_ARGUMENT: number = 2
const TIMEOUT_MILLISECONDS: number = 10_000

interface Payload {
  session_id: string
  cwd: string
  source?: string
  prompt?: string
  agent_id?: string
}

/** The text for the model, or "" whatever goes wrong. The payload goes on stdin, which others cannot read. */
async function tell(event: string, payload: Payload): Promise<string> {
  try {
    const args: string[] = ARGS.map((arg: string, at: number): string => (at === EVENT_ARGUMENT ? event : arg))
    const printed: string = await new Promise<string>((resolve): void => {
      const options = { timeout: TIMEOUT_MILLISECONDS, windowsHide: true }
      const child = execFile(PROGRAM, args, options, (_failure: unknown, stdout: string): void => resolve(stdout))
      child.stdin?.on("error", (): void => {})
      child.stdin?.end(JSON.stringify(payload))
    })
    return JSON.parse(printed).hookSpecificOutput?.additionalContext ?? ""
  } catch {
    return ""
  }
}
