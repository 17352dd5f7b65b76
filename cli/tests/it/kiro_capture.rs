//! Preparation through Kiro, with a script in the program's place.

use terret_fixtures::{Scripted, TestHome};

use crate::{grant, home, records, sync};

const LOGIN: &str = ".local/share/kiro-cli/login";

/// A home with one ordinary session, in which the canaries are seen to work.
fn home_with_a_session() -> TestHome {
    let mut home = home();
    Scripted::install(&home, "kiro");
    home.enter("shop");
    home.finish(home.command("kiro-cli").arg("chat"), b"Use Postgres, as @canary.txt says").success();
    let kiro = Scripted::of(&home);
    let sent = kiro.take_sent();
    assert!(
        ["steering", "agents", "skill", "mention"]
            .iter()
            .all(|name| sent.contains(&format!("CANARY_{name}")))
    );
    assert!(kiro.take_canaries().contains(&"hook".to_owned()));
    home
}

fn account(home: &TestHome) -> String {
    grant(home, &["--harness", "kiro"])["harnesses"][0]["account"].as_str().unwrap().to_owned()
}

#[test]
fn a_run_has_the_users_login_model_and_opt_outs_and_nothing_else() {
    let mut home = home_with_a_session();
    let settings = r#"{"chat.defaultModel":"m1","telemetry.enabled":false,"chat.agentEngine":"v3","cleanup.periodDays":1}"#;
    home.write(".kiro/settings/cli.json", settings);
    home.append(LOGIN, "\n\nProfile:\nsome text\n");
    home.set("KIRO_API_KEY", "an-applications-key");
    assert_eq!(account(&home), "your Kiro login (one@example.com), at Kiro");
    home.set("KIRO_SESSION_ID", "sess_outer");
    assert_eq!(sync(&home), "exit 0, accepted 1");

    let kiro = Scripted::of(&home);
    let sent = kiro.take_sent();
    assert!(sent.contains("Use Postgres") && !sent.contains("CANARY_"), "{sent}");
    assert_eq!(kiro.take_canaries(), [""; 0]);
    let arguments = "chat --no-interactive --agent-engine v2 --agent terret-prep --trust-tools= --output-format stream-json\n";
    assert_eq!(kiro.seen("arguments"), arguments);
    let settings = kiro.seen("settings");
    assert!(settings.starts_with(r#"{"chat.disableInheritingDefaultResources":true,"chat.defaultModel":"m1","telemetry.enabled":false}"#));
    assert!(settings.contains(
        r#""tools":[],"allowedTools":[],"mcpServers":{},"includeMcpJson":false,"resources":[],"hooks":{}"#
    ));
    assert!(
        !["an-applications-key", "sess_outer"].iter().any(|value| kiro.seen("environment").contains(value))
    );
    assert_eq!(
        home.read(&format!("{LOGIN}.log")),
        "refreshed\nrefreshed\n",
        "the token is refreshed in the user's store"
    );
    assert_eq!(crate::export(&home).len(), 1);
}

#[test]
fn signed_out_no_chat_starts_and_a_key_pays_only_if_it_was_agreed() {
    let mut home = home_with_a_session();
    account(&home);
    std::fs::remove_file(home.path(LOGIN)).unwrap();
    home.set("KIRO_API_KEY", "made-up-key");
    assert!(home.terret(&["sync"]).to_string().contains("kiro-cli login"));
    assert_eq!(Scripted::of(&home).seen("arguments"), "chat\n");
    assert_eq!(account(&home), "the key in KIRO_API_KEY, at Kiro");
    assert_eq!(sync(&home), "exit 0, accepted 1");
}

#[test]
fn a_tool_call_another_engine_or_a_cut_answer_voids_the_run() {
    let end = |data: &str| {
        format!(r#"printf '{{"type":"runFinished","data":{{{data},"finalText":%s}}}}' "$answer"; exit"#)
    };
    for (commands, expected) in [
        (
            r#"echo '{"type":"sessionUpdate","data":{"update":{"sessionUpdate":"tool_call"}}}'; sleep 600"#
                .to_owned(),
            "was a tool call",
        ),
        (
            r#"echo '{"data": {"update": {"sessionUpdate": "tool_call_update"}}}'"#.to_owned(),
            "was a tool call",
        ),
        ("engine=v3".to_owned(), "another engine"),
        (end(r#""status":"success","finalTextTruncated":true"#), "cut the answer short"),
        (end(r#""status":"error""#), "gave no result"),
    ] {
        let home = home_with_a_session();
        Scripted::of(&home).last(&commands);
        account(&home);
        let shown = home.terret(&["sync"]).to_string();
        assert!(shown.starts_with("exit: 1") && shown.contains(expected), "{shown}");
        assert_eq!(records(&home).len(), 0);
    }
}

#[test]
fn an_obstacle_leaves_the_work_pending_with_its_remedy() {
    let home = home_with_a_session();
    let kiro = Scripted::of(&home);
    account(&home);
    let on = |pattern: &str, commands: &str| format!("case \"$*\" in {pattern}) {commands} ;; esac");
    for (commands, expected) in [
        (on("--version", "echo kiro-cli 2.9.1; exit"), "2.10 or later"),
        (
            on("*--help", "echo --no-interactive --agent --agent-engine --trust-tools; exit"),
            "lacks the flags",
        ),
        (on("*v2*", "echo error: invalid value v2 >&2; exit 2"), "refuses the engine"),
        (
            on("*v2*", "echo Error: no agent with name terret-prep found >&2; sleep 600"),
            "did not load the agent",
        ),
        (on("*v2*", "echo \"Error: The model 'm1' is not available\" >&2; exit 1"), "chat.defaultModel"),
    ] {
        kiro.first(&commands);
        let shown = home.terret(&["sync"]).to_string();
        assert!(shown.contains(expected), "{shown}");
    }
    assert_eq!(kiro.take_sent(), "");
    kiro.first("");
    assert_eq!(sync(&home), "exit 0, accepted 1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_moved_login_is_found_without_the_shells_variable() {
    let mut home = home_with_a_session();
    std::fs::rename(home.path(".local/share"), home.path("moved")).unwrap();
    home.set("XDG_DATA_HOME", home.path("moved"));
    let base = home.path("base").display().to_string();
    grant(&home, &["--harness", "kiro", "--base", &base]);
    home.unset("XDG_DATA_HOME");
    assert_eq!(home.json(&["sync", "--base", &base])["accepted"], 1);
}
