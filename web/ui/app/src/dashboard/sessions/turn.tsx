import { Fragment } from "preact";
import { count, time } from "../../kit/format";
import { Badge } from "../../kit/parts";
import { useSetting } from "../setting";
import { Markdown, Text } from "../text";
import type { Session, Turn } from "./types";

export function TurnView({ turn, session, isHit }: { turn: Turn; session: Session; isHit: boolean }) {
  const { nameOf } = useSetting();
  const agent = nameOf(session.harness);
  return (
    <article class={isHit ? "turn card hit" : "turn card"} aria-label={`Turn ${turn.turn}`} tabIndex={-1}>
      <div class="asked stack tight">
        <header class="row spread">
          <strong class="speaker">You</strong>
          <span class="facts">
            <span>Turn {turn.turn}</span>
            <span>{time(turn.at)}</span>
          </span>
        </header>
        <Markdown text={turn.user} />
      </div>
      <div class="answered stack tight">
        <header class="row">
          <strong class="speaker">{agent}</strong>
          <span class="fine">{turn.model}</span>
          {!turn.complete && <Badge tone="warn">unfinished</Badge>}
          {turn.rewound && <Badge tone="warn">rewound</Badge>}
        </header>
        {turn.answers.map(({ question, answer }, at) => (
          <Fragment key={at}>
            <Markdown text={question} />
            <p class="reply">
              <strong class="speaker">You answered </strong>
              <Text text={answer} />
            </p>
          </Fragment>
        ))}
        {turn.assistant ? <Markdown text={turn.assistant} /> : <p class="muted">No report was recorded.</p>}
      </div>
      {turn.files.length + turn.commands.length > 0 && (
        <Work turn={turn} folder={session.cwd} isOpen={isHit} />
      )}
    </article>
  );
}

function Work({
  turn: { files, commands },
  folder,
  isOpen,
}: {
  turn: Turn;
  folder: string;
  isOpen: boolean;
}) {
  const { shortPath } = useSetting();
  const changed = files.filter((file) => file.changed).length;
  const failed = commands.filter((run) => run.exitCode).length;
  const summary = [
    changed && `${count(changed, "file")} changed`,
    files.length - changed && `${count(files.length - changed, "file")} read`,
    commands.length && `${count(commands.length, "command")}${failed ? `, ${failed} failed` : ""}`,
  ];
  return (
    <details class="work" open={isOpen}>
      <summary class="fine">{summary.filter(Boolean).join(" · ")}</summary>
      <ul class="bare">
        {files.map(({ path, changed }) => (
          <li key={path}>
            <Badge tone={changed ? "info" : "plain"}>{changed ? "changed" : "read"}</Badge>
            <div class="typed">
              <Text text={shortPath(path, folder)} />
            </div>
          </li>
        ))}
        {commands.map(({ command, exitCode, error }, at) => (
          <li key={at}>
            <Badge tone={exitCode ? "bad" : "plain"}>{exitCode ? `exit ${exitCode}` : "ran"}</Badge>
            <div class="typed">
              <Text text={command} />
              {error && (
                <div class="muted">
                  <Text text={error} />
                </div>
              )}
            </div>
          </li>
        ))}
      </ul>
    </details>
  );
}
