//! A crash tears a line, and the next prompt is glued to it. Its answer must not pass for the turn before's.

use terret_fixtures::{ClaudeSession, CodexSession, TestHome};

use crate::cursor_sessions::{query, reply, transcript};
use crate::kiro_sessions::{V3_LOG, v2_turn, v3_turn};
use crate::{home, outline};

const TURNS: [(&str, &str); 3] = [("one", "a"), ("LOST", "b"), ("three", "c")];

#[track_caller]
fn check(home: &TestHome, file: &str) {
    let text = home.read(file);
    let start = text[..text.find("LOST").unwrap()].rfind('\n').unwrap() + 1;
    home.write(file, &text[..start]);
    assert_eq!(outline(home), [["1 one → a"]]);
    home.append(file, format!("{{\"torn{}", &text[start..]));
    assert_eq!(outline(home), [["1 one → a", "2 three → c"]]);
}

#[test]
fn in_claude_code() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    for (asked, answered) in TURNS {
        session.turn(asked, answered);
    }
    check(&home, session.file());
}

#[test]
fn in_codex_with_and_without_tasks() {
    for has_tasks in [true, false] {
        let home = home();
        let mut session = CodexSession::new(&home, 1, "shop");
        for (asked, answered) in TURNS {
            if has_tasks {
                session.turn(asked, answered)
            } else {
                session.early_turn(asked, answered)
            };
        }
        check(&home, session.file());
    }
}

#[test]
fn in_cursor() {
    let home = home();
    transcript(&home, "shop", "a", &TURNS.map(|(asked, answered)| [query(asked), reply(answered)]).concat());
    check(&home, ".cursor/projects/shop/agent-transcripts/a/a.jsonl");
}

#[test]
fn in_kiro() {
    let (v2, v3) =
        (TURNS.map(|(asked, said)| v2_turn(asked, said)), TURNS.map(|(asked, said)| v3_turn(asked, said)));
    for (file, turns) in [(".kiro/sessions/cli/a.jsonl", v2), (V3_LOG, v3)] {
        let home = home();
        home.write(file, turns.concat());
        check(&home, file);
    }
}
