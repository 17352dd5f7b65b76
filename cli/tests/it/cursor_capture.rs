//! Preparation through Cursor, with a script in the program's place. Only on Linux can its login be shared.
#![cfg(target_os = "linux")]

use terret_fixtures::{Scripted, TestHome};

use crate::{grant, home, sync};

const LOGIN: &str = ".config/cursor/auth.json";

/// A home with one ordinary session, in which the canaries are seen to work.
fn home_with_a_session() -> TestHome {
    let mut home = home();
    Scripted::install(&home, "cursor");
    home.enter("shop");
    home.finish(home.command("cursor-agent").arg("-p"), b"Use Postgres, as @canary.txt and /canary say")
        .success();
    let cursor = Scripted::of(&home);
    let sent = cursor.take_sent();
    assert!(
        ["rule", "agents", "skill", "mention"].iter().all(|name| sent.contains(&format!("CANARY_{name}")))
    );
    assert_eq!(cursor.take_canaries(), ["claude-hook", "hook", "server"]);
    home
}

fn account(home: &TestHome) -> String {
    grant(home, &["--harness", "cursor"])["harnesses"][0]["account"].as_str().unwrap().to_owned()
}

#[test]
fn a_run_has_the_users_login_and_model_and_nothing_else() {
    let mut home = home_with_a_session();
    home.write(
        ".cursor/cli-config.json",
        r#"{"model":{"modelId":"m1"},"permissions":{"allow":["Shell(*)"]}}"#,
    );
    home.set("CURSOR_API_KEY", "an-applications-key");
    // The rules in the home lie above this folder.
    home.set("TMPDIR", home.path("shop"));
    assert_eq!(account(&home), "your Cursor login (one@example.com), at Cursor");
    assert_eq!(sync(&home), "exit 0, accepted 1");

    let cursor = Scripted::of(&home);
    let sent = cursor.take_sent();
    assert!(
        sent.contains(r"as \u0040canary.txt and \u002fcanary say") && !sent.contains("CANARY_"),
        "{sent}"
    );
    assert_eq!(cursor.take_canaries(), [""; 0]);
    assert!(
        cursor
            .seen("arguments")
            .starts_with("--print --output-format stream-json --mode ask --trust --workspace /")
    );
    insta::assert_snapshot!("settings", cursor.seen("settings"));
    assert!(!cursor.seen("environment").contains("an-applications-key"));
    assert!(
        home.read(LOGIN).contains("made-up-again-again"),
        "the refreshed token must be in the user's own file"
    );
    assert_eq!(crate::export(&home).len(), 1);
}

#[test]
fn a_key_pays_only_if_it_was_agreed_and_never_touches_the_login() {
    let mut home = home_with_a_session();
    std::fs::remove_file(home.path(LOGIN)).unwrap();
    home.set("CURSOR_API_KEY", "made-up-key");
    assert_eq!(account(&home), "the key in CURSOR_API_KEY, at Cursor");
    home.write(LOGIN, r#"{"email":"two@example.com"}"#);
    home.unset("CURSOR_API_KEY");
    assert!(home.terret(&["sync"]).to_string().contains("another account would pay"));
    home.set("CURSOR_API_KEY", "made-up-key");
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(home.read(LOGIN), r#"{"email":"two@example.com"}"#);
}

#[test]
fn any_tool_activity_voids_the_answer() {
    for commands in [
        r#"echo '{"type":"tool_call","subtype":"started"}'; sleep 600"#,
        r#"echo '{"type": "tool_call", "tool_call": {"readToolCall": {"result": {"rejected": {}}}}}'"#,
        r#"echo '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Shell"}]}}'"#,
    ] {
        let home = home_with_a_session();
        Scripted::of(&home).last(commands);
        account(&home);
        assert_eq!(sync(&home), "exit 1, held 1, failed 1");
        assert!(home.json(&["capture", "sessions"]).to_string().contains("was a tool call"));
    }
}

#[test]
fn a_failed_or_garbled_run_gives_no_answer_and_is_not_quoted() {
    for commands in [
        r#"echo '{"type":"tool_ca'"#,
        "echo SOURCE-TEXT >&2; exit 1",
        r#"echo '{"type":"result","subtype":"success","is_error":true,"result":"SOURCE-TEXT"}'; exit"#,
    ] {
        let home = home_with_a_session();
        Scripted::of(&home).last(commands);
        account(&home);
        let shown = home.terret(&["sync"]).to_string();
        assert!(
            shown.starts_with("exit: 1") && shown.contains("Cursor ") && !shown.contains("SOURCE-TEXT"),
            "{shown}"
        );
        assert_eq!(crate::records(&home).len(), 0);
    }
}

#[test]
fn an_obstacle_leaves_the_work_pending_with_its_remedy() {
    let home = home_with_a_session();
    let cursor = Scripted::of(&home);
    account(&home);
    let on = |word: &str, commands: &str| format!("[ \"$1\" = {word} ] && {{ {commands}; }}");
    for (commands, expected) in [
        (
            on("--help", "echo --print --output-format --model --trust --workspace; exit"),
            "cursor-agent update",
        ),
        (on("status", r#"echo '{"isAuthenticated":false}'; exit"#), "cursor-agent login"),
        (
            on("status", r#"echo '{"isAuthenticated":true,"message":"unable to fetch"}'; exit"#),
            "check the network",
        ),
        (on("--print", "echo Error: Authentication required. >&2; exit 1"), "cursor-agent login"),
        (on("--print", "echo You have hit your usage limit >&2; exit 1"), "over its quota"),
        (on("--print", "echo error: unknown option --mode >&2; exit 1"), "cursor-agent update"),
    ] {
        cursor.first(&commands);
        let shown = home.terret(&["sync"]).to_string();
        assert!(shown.contains(expected), "{shown}");
    }
    assert_eq!(cursor.take_sent(), "");
    cursor.first(r#"case "$*" in *--disable-auto-update*) echo "unknown option '--disable-auto-update'" >&2; exit 1 ;; esac"#);
    assert_eq!(sync(&home), "exit 0, accepted 1");
}

#[test]
fn a_moved_login_is_found_without_the_shells_variable() {
    let mut home = home_with_a_session();
    std::fs::rename(home.path(".config"), home.path("moved")).unwrap();
    home.set("XDG_CONFIG_HOME", home.path("moved"));
    account(&home);
    home.unset("XDG_CONFIG_HOME");
    assert_eq!(sync(&home), "exit 0, accepted 1");
}
