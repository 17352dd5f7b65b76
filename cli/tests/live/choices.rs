//! The model and the reasoning level that are chosen for capture, and the end of a quota.

use serde_json::json;
use terret_core::{PrepareError, Reasoning, Reply, Request};
use terret_fixtures::{ClaudeSession, ModelReply, StandInScheduler, request_for};

use crate::drivers::{Driver, claude_code, codex, gemini, opencode, pi};
use crate::world::{World, answer};

fn prepare(world: &World, driver: &Driver, request: &Request) -> Result<Reply, PrepareError> {
    world.home.prepare(terret::registry().find(driver.harness).unwrap(), request)
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn each_asks_the_chosen_model_with_the_same_key_and_leaves_the_users_settings() {
    for (driver, settings, chosen, asked) in [
        (&codex::DRIVER, ".codex/config.toml", "small-1", "small-1"),
        (&claude_code::DRIVER, ".claude/settings.json", "claude-small-1", "claude-small-1"),
        (&gemini::DRIVER, ".gemini/settings.json", "gemini-small-1", "gemini-small-1"),
        (&pi::DRIVER, ".pi/agent/settings.json", "stub/org/small-1", "org/small-1"),
        (&opencode::VERSION_1, opencode::CONFIG, "stub/small-1", "small-1"),
        (&opencode::VERSION_2, opencode::CONFIG, "small-1", "small-1"),
    ] {
        let world = World::with(&[driver], answer);
        world.home.write(".claude/settings.json", r#"{"model":"claude-large-1"}"#);
        let before = world.home.read(settings);
        let reply = prepare(&world, driver, &request_for(Some(chosen))).expect(driver.program);
        let [request] = &world.model.take_requests()[..] else {
            panic!("{} did not ask once", driver.program)
        };
        let is_named = request.body["model"] == asked || request.path.contains(&format!("/{asked}:"));
        assert!(is_named, "{} asked {} at {}", driver.program, request.body["model"], request.path);
        assert!(request.credential.contains(driver.key), "{}", driver.program);
        assert_eq!((reply.model.as_deref(), request.tools()), (Some(asked), vec![]), "{}", driver.program);
        assert_eq!(world.home.read(settings), before);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_model_of_another_provider_is_refused_before_any_call() {
    for driver in [&pi::DRIVER, &opencode::VERSION_1] {
        let mut world = World::with(&[driver], answer);
        world.home.set("ANTHROPIC_API_KEY", "an-applications-key");
        let refusal = prepare(&world, driver, &request_for(Some("anthropic/claude-haiku"))).unwrap_err();
        assert!(
            matches!(&refusal, PrepareError::Blocked { remedy, .. } if remedy.contains("stub/MODEL")),
            "{refusal}"
        );
        assert!(world.model.take_requests().is_empty());
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn codex_thinks_as_hard_as_it_is_asked_or_else_as_the_user_has_it() {
    let world = World::with(&[&codex::DRIVER], answer);
    world.configure_codex("model = 'gpt-5.5'\nmodel_reasoning_effort = 'low'", "env_key = 'STUB_KEY'", "");
    for (level, effort) in
        [(None, "low"), (Some(Reasoning::Medium), "medium"), (Some(Reasoning::High), "high")]
    {
        let mut request = request_for(None);
        request.reasoning = level;
        prepare(&world, &codex::DRIVER, &request).unwrap();
        let body = &world.model.take_requests()[0].body;
        assert_eq!([&body["model"], &body["reasoning"]["effort"]], ["gpt-5.5", effort]);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_subscriptions_limit_lifts_when_the_provider_says() {
    for (driver, hours) in
        [(&codex::DRIVER, 3), (&codex::DRIVER, 70), (&claude_code::DRIVER, 3), (&claude_code::DRIVER, 70)]
    {
        let mut world = World::with(&[driver], move |_| ModelReply::OverQuota(hours * 3600));
        // The program must print its times in the zone in which this process reads them.
        world.home.unset("TZ");
        terret_core::Host::from_process().unwrap().variable("TZ").inspect(|zone| world.home.set("TZ", zone));
        world.home.unset("ANTHROPIC_API_KEY");
        let login = json!({ "accessToken": "made-up", "refreshToken": "r", "expiresAt": 4_102_444_800_000_u64, "scopes": ["user:inference"] });
        world.home.write(".claude/.credentials.json", json!({ "claudeAiOauth": login }).to_string());

        let start = world.home.host().now();
        let refusal = prepare(&world, driver, &request_for(None)).unwrap_err();
        let wait = refusal.lifts_at().map(|end| end.duration_since(start).as_hours());
        assert_eq!(wait, Some(hours), "{}: {refusal}", driver.program);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn the_timer_has_codex_prepare_a_claude_code_session_with_the_chosen_model_and_level() {
    let world = World::new(answer);
    let cron = StandInScheduler::install(&world.home, "crontab");
    world.configure_codex("", "requires_openai_auth = true", "");
    world.run("codex", &["login", "--with-api-key"], "made-up-stored-key").success();
    world.home.json(&["config", "set", "capture.model.codex", "gpt-5.5"]);
    world.home.json(&["config", "set", "capture.reasoning.codex", "high"]);
    let grant = "capture grant --harness claude --prepare-with codex --days 1 --project . --approval automatic --start";
    world.home.json(&grant.split(' ').collect::<Vec<_>>());

    ClaudeSession::new(&world.home, 1, "shop").turn("Use Postgres.", "Done.");
    cron.fire().success();
    let [request] = &world.model.take_requests()[..] else { panic!("Codex did not ask once") };
    assert_eq!([&request.body["model"], &request.body["reasoning"]["effort"]], ["gpt-5.5", "high"]);
    assert_eq!(request.credential, "Bearer made-up-stored-key");
    assert_eq!(world.home.json(&["memory", "list"])["records"][0]["harness"], "claude-code");
}
