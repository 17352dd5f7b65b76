//! Logins and refusals, as the real programs report them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};
use terret_fixtures::ModelReply;

use crate::world::{CLAUDE, CODEX, World, answer};

/// Syncs, expects the range to stay pending at no cost, and returns the kind of obstacle.
pub(crate) fn stall(world: &World) -> Value {
    let (mut report, _) = world.sync();
    assert_eq!([&report["pending"], &report["failed"], &report["held"]], [1, 0, 0], "{report}");
    let status = world.home.json(&["status"]);
    assert!(
        status["harnesses"]
            .as_array()
            .unwrap()
            .iter()
            .all(|harness| harness["capture"]["callsToday"].as_u64().unwrap_or(0) == 0)
    );
    report["stalls"][0]["kind"].take()
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_providers_refusal_leaves_the_work_pending() {
    for harness in [CODEX, CLAUDE] {
        let status = Arc::new(AtomicU16::new(200));
        let wanted = status.clone();
        let world = World::new(move |request| match wanted.load(Ordering::SeqCst) {
            200 => answer(request),
            refusal => ModelReply::Fail(refusal),
        });
        world.converse(harness, "Use Postgres.");
        world.grant(harness);
        for (refusal, kind) in [(401, "login"), (429, "quota"), (500, "unreachable")] {
            status.store(refusal, Ordering::SeqCst);
            assert_eq!(stall(&world), kind, "{harness} on HTTP {refusal}");
        }
        status.store(200, Ordering::SeqCst);
        assert_eq!(world.sync().0["accepted"], 1);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn codex_uses_its_stored_login_and_sends_nothing_without_one() {
    let world = World::new(answer);
    world.converse(CODEX, "Use Postgres.");
    world.configure_codex("cli_auth_credentials_store = 'keyring'", "requires_openai_auth = true", "");
    assert_eq!(world.grant(CODEX)["harnesses"][0]["stall"]["kind"], "cannotIsolate");
    world.configure_codex("", "requires_openai_auth = true", "");
    assert_eq!(stall(&world), "login");
    assert!(world.model.take_requests().is_empty());

    world.run(CODEX, &["login", "--with-api-key"], "made-up-stored-key").success();
    let login = world.home.read(".codex/auth.json");
    let (report, requests) = world.sync();
    assert_eq!(report["accepted"], 1, "{report}");
    assert_eq!(requests[0].credential, "Bearer made-up-stored-key");
    assert_eq!(world.home.read(".codex/auth.json"), login);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_token_that_codex_rotates_in_mid_run_ends_up_in_the_users_own_login() {
    let world = World::new(answer);
    world.converse(CODEX, "Use Postgres.");
    let url = world.model.url();
    world.configure_codex(&format!("chatgpt_base_url = '{url}/'"), "requires_openai_auth = true", "");
    world.wrap("codex", &format!("export CODEX_REFRESH_TOKEN_URL_OVERRIDE={url}/oauth/token"));
    let login = |last_refresh: &str| {
        let tokens = json!({ "id_token": "e30.e30.x", "access_token": "old-access", "refresh_token": "old-refresh", "account_id": "a" });
        world
            .home
            .write(".codex/auth.json", json!({ "tokens": tokens, "last_refresh": last_refresh }).to_string());
    };
    login("2100-01-01T00:00:00Z");
    assert_eq!(
        world.grant(CODEX)["harnesses"][0]["account"],
        "your ChatGPT login, at provider `stub` (127.0.0.1)"
    );

    login("2020-01-01T00:00:00Z");
    let (report, requests) = world.sync();
    assert_eq!(report["accepted"], 1, "{report}");
    assert_eq!(requests[0].credential, "Bearer rotated-access");
    assert_eq!(world.home.files_holding("", "rotated-refresh"), [".codex/auth.json"]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn claude_code_uses_the_login_that_was_reviewed_and_no_stray_key() {
    let mut world = World::new(answer);
    world.converse(CLAUDE, "Use Postgres.");
    world.home.unset("ANTHROPIC_API_KEY");
    world.grant(CLAUDE);
    assert_eq!(stall(&world), "login");

    let login = json!({ "accessToken": "made-up-login", "refreshToken": "r", "expiresAt": 4_102_444_800_000_u64, "scopes": ["user:inference"] });
    world.home.write(".claude/.credentials.json", json!({ "claudeAiOauth": login }).to_string());
    assert_eq!(world.grant(CLAUDE)["harnesses"][0]["account"], "your Claude login, at 127.0.0.1");
    world.home.set("ANTHROPIC_API_KEY", "an-applications-key");
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests[0].credential.as_str()), (&json!(1), "Bearer made-up-login"));
}
