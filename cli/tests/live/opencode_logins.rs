//! OpenCode's logins and refusals, as the real programs report them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};
use terret_fixtures::ModelReply;

use crate::drivers::opencode::{OPENCODE, VERSION_1, VERSION_2, configure, run};
use crate::world::{World, answer};

const LOGINS: &str = ".local/share/opencode/auth.json";
const FAR_OFF: u64 = 4_102_444_800_000;

/// The addresses of a ChatGPT login are fixed in the program. This package bends them to the stub, and
/// makes one request through OpenCode's own `fetch`, which refreshes the token.
const REDIRECTING_PROVIDER: &str = r#"
const own = fetch
globalThis.fetch = (url, options) => own(String(url).replace(/^https:..(auth.openai|chatgpt).com/, "STUB"), options)
export const createProvider = (options) => {
  const doStream = async () => {
    await options.fetch("STUB/v1/responses", { method: "POST", headers: {}, body: "{}" })
    throw new Error("that was all")
  }
  return { responses: (modelId) => ({ specificationVersion: "v2", provider: "openai", modelId, doStream }) }
}
"#;

/// Syncs, expects the range to stay pending, and returns the kind of obstacle.
fn stall(world: &World) -> Value {
    let (mut report, _) = world.sync();
    assert_eq!([&report["pending"], &report["failed"], &report["held"]], [1, 0, 0], "{report}");
    report["stalls"][0]["kind"].take()
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_refusal_in_opencode_leaves_the_work_pending_and_a_stored_key_pays() {
    // Version 1 retries the other two for a minute before it reports them.
    let refusals = [(401, "login"), (429, "quota"), (500, "unreachable")];
    for (driver, refusals) in [(&VERSION_1, &refusals[..1]), (&VERSION_2, &refusals[..])] {
        let status = Arc::new(AtomicU16::new(200));
        let wanted = status.clone();
        let world = World::with(&[driver], move |request| match wanted.load(Ordering::SeqCst) {
            200 => answer(request),
            refusal => ModelReply::Fail(refusal),
        });
        world.converse(OPENCODE, "Use Postgres.");
        if driver.program == "opencode" {
            world.home.write(LOGINS, json!({ "stub": { "type": "api", "key": "stored" } }).to_string());
        } else {
            import(&world, "stub", json!({ "type": "key", "key": "stored" }));
        }
        let account = world.grant(OPENCODE)["harnesses"][0]["account"].take();
        assert_eq!(account, "the key stored by `opencode auth login`, at provider `stub` (127.0.0.1)");
        for (refusal, kind) in refusals {
            status.store(*refusal, Ordering::SeqCst);
            assert_eq!(stall(&world), *kind, "{} on HTTP {refusal}", driver.program);
        }
        status.store(200, Ordering::SeqCst);
        let (report, requests) = world.sync();
        assert_eq!((&report["accepted"], requests[0].credential.as_str()), (&json!(1), "Bearer stored"));
    }
}

/// Gives version 2 a login, as the active one.
fn import(world: &World, provider: &str, value: Value) {
    let id = format!("cred_{}", value["expires"]);
    let entry = json!([{ "id": id, "integrationID": provider, "label": id, "active": true, "value": value }]);
    run(world, "opencode2", &["auth", "import", "--standalone"], &entry.to_string()).success();
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn opencode_2_gets_no_refresh_token_and_waits_while_a_refresh_is_due() {
    let world = World::with(&[&VERSION_2], answer);
    world.converse(OPENCODE, "Use Postgres.");
    let login = |expires: u64| json!({ "type": "oauth", "methodID": "web", "access": "old-access", "refresh": "old-refresh", "expires": expires });
    import(&world, "stub", login(FAR_OFF));
    world.grant(OPENCODE);
    let set_expiry = |expires: u64| {
        let database =
            rusqlite::Connection::open(world.home.path(".local/share/opencode/opencode.db")).unwrap();
        database.execute("UPDATE credential SET value = ?", [login(expires).to_string()]).unwrap();
    };
    set_expiry(1);
    assert_eq!(stall(&world), "login");

    set_expiry(FAR_OFF);
    // Keeps what the private run was given.
    world.wrap("opencode2", "[ \"$1\" = run ] && cp -R \"$XDG_DATA_HOME\" ~/given");
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests[0].credential.as_str()), (&json!(1), "Bearer old-access"));
    assert!(!world.home.files_holding("given", "old-access").is_empty());
    assert_eq!(world.home.files_holding("given", "old-refresh"), [""; 0]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_token_that_opencode_1_rotates_in_mid_run_ends_up_in_the_users_own_login() {
    let world = World::with(&[&VERSION_1], answer);
    world.converse(OPENCODE, "Use Postgres.");
    let package = world.home.write("provider.js", REDIRECTING_PROVIDER.replace("STUB", &world.model.url()));
    let provider = json!({ "npm": format!("file://{}", package.display()), "models": { "gpt-5.5": {} } });
    configure(&world, json!({ "model": "openai/gpt-5.5", "provider": { "openai": provider } }));
    let login = json!({ "type": "oauth", "access": "old-access", "refresh": "old-refresh", "expires": 1, "accountId": "a" });
    world.home.write(LOGINS, json!({ "openai": login }).to_string());
    let database = || world.home.tree(".local/share/opencode").remove("opencode.db");
    let before = database();

    assert_eq!(world.grant(OPENCODE)["harnesses"][0]["account"], "your OpenCode login, at provider `openai`");
    let (report, requests) = world.sync();
    assert_eq!(
        requests.first().map(|request| request.credential.as_str()),
        Some("Bearer rotated-access"),
        "{report}"
    );
    assert_eq!(world.home.files_holding("", "rotated-refresh"), [LOGINS]);
    assert!(database() == before, "the user's database changed");
}
