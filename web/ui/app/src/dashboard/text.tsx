// Other people's text. It becomes text nodes and a few plain elements: never markup, a link or an image.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChild, createContext, Fragment } from "preact";
import { useContext, useMemo } from "preact/hooks";
import "./text.css";

/** Parsing can take quadratic time, so a longer text is shown as it was written. */
const MARKDOWN_CHARACTERS = 20_000;

/** Control characters become their pictures, and those that reorder text become `�`, as at the terminal. */
export const printable = (text: string) =>
  text
    .replace(/\r\n/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (c) =>
      c < " " ? String.fromCharCode(0x2400 + c.charCodeAt(0)) : "\ufffd",
    );

/** The words to mark, as a pattern with one group. */
export const Marks = createContext<RegExp | null>(null);

export function patternOf(words: string[]) {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return escaped.length ? new RegExp(`(${escaped.join("|")})`, "gi") : null;
}

export function Text({ text }: { text: string }) {
  const marks = useContext(Marks);
  const parts = marks ? printable(text).split(marks) : [printable(text)];
  return <>{parts.map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}</>;
}

function parse(text: string) {
  try {
    return text.length > MARKDOWN_CHARACTERS
      ? undefined
      : all(new Lexer({ gfm: true, breaks: true }).lex(text));
  } catch {
    // Nesting without end.
    return undefined;
  }
}

export function Markdown({ text }: { text: string }) {
  const parsed = useMemo(() => parse(text), [text]);
  return <div class={parsed ? "prose" : "prose verbatim"}>{parsed ?? <Text text={text} />}</div>;
}

const DEEPEST = 24;

function all(tokens: Token[] = [], depth = 0): ComponentChild {
  return tokens.map((token, at) => (
    <Fragment key={at}>
      {depth > DEEPEST ? <Text text={token.raw} /> : one(token as MarkedToken, depth + 1)}
    </Fragment>
  ));
}

function one(token: MarkedToken, depth: number): ComponentChild {
  const inner = (own: { tokens?: Token[] }) => all(own.tokens, depth);
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{inner(token)}</p>;
    // A session's headings are not the page's.
    case "heading":
      return <p class="headline">{inner(token)}</p>;
    case "blockquote":
      return <blockquote>{inner(token)}</blockquote>;
    case "strong":
    case "em":
    case "del":
      return <token.type>{inner(token)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "codespan":
      return (
        <code>
          <Text text={token.text} />
        </code>
      );
    case "code":
      return <Code text={token.text} language={token.lang} />;
    case "list": {
      const items = token.items.map((item, at) => <li key={at}>{inner(item)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return <Table table={token} inner={inner} />;
    case "link":
    case "image":
      return (
        <>
          {token.type === "image" ? <Text text={`[image: ${token.text}]`} /> : inner(token)}
          {token.raw !== token.text && token.href !== token.text && (
            <span class="muted">
              <Text text={` (${token.href})`} />
            </span>
          )}
        </>
      );
    case "text":
      return token.tokens ? inner(token) : <Text text={token.raw} />;
    case "escape":
      return <Text text={token.text} />;
    default:
      return (
        <span class="verbatim">
          <Text text={token.raw} />
        </span>
      );
  }
}

const Table = ({
  table,
  inner,
}: {
  table: Tokens.Table;
  inner: (cell: Tokens.TableCell) => ComponentChild;
}) => (
  <table>
    <thead>
      <tr>
        {table.header.map((cell, at) => (
          <th key={at}>{inner(cell)}</th>
        ))}
      </tr>
    </thead>
    <tbody>
      {table.rows.map((row, at) => (
        <tr key={at}>
          {row.map((cell, at) => (
            <td key={at}>{inner(cell)}</td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);

const SIGNS: Record<string, string> = { "+": "added", "-": "removed" };

const Code = ({ text, language }: { text: string; language: string | undefined }) => (
  <pre data-language={language?.match(/^[\w+#-]{1,16}/)?.[0]}>
    {language === "diff" ? (
      text.split(/^/m).map((line, at) => (
        <span key={at} class={SIGNS[line.charAt(0)]}>
          <Text text={line} />
        </span>
      ))
    ) : (
      <Text text={text} />
    )}
  </pre>
);
