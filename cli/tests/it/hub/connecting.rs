//! Connecting, changing and leaving a hub.

use serde_json::json;
use terret_fixtures::{ClaudeSession, Pretender, Relay, StandIn, TestHome};

use super::{Site, add, capture, shop, statements, synced};
use crate::{database, grant, grant_args, home, items, sync};

fn key_file(home: &TestHome) -> String {
    format!("{}/default/hub.key", home.data())
}

#[test]
fn connecting_stores_the_key_for_its_owner_and_sends_nothing() {
    let (site, home) = (Site::sqlite(), shop());
    capture(&home, 1, "Orders are stored in Postgres.");
    ClaudeSession::new(&home, 2, "shop").turn("Due, and not yet captured", "Done");
    let (key, url) = (site.hub().key("one", &[]), &site.relay().url);
    let run =
        home.terret_with_input(&["hub", "connect", &format!("{url}/mcp/")], format!("\u{feff}{key}\r\n"));
    insta::assert_snapshot!("connected", run.to_string().replace(url, "[HUB]"));
    assert_eq!((home.files_holding("", &key), home.mode(&key_file(&home))), (vec![key_file(&home)], 0o600));
    sync(&home);
    let sent = site.relay().take_sent();
    assert!(
        !sent.contains("Postgres") && !sent.contains("shop") && StandIn::of(&home).calls() == 1,
        "{sent}"
    );
    assert!(home.terret(&grant_args(&[])).stdout.contains(&format!("on the hub at {url}, as one")));

    // The same key again changes nothing.
    grant(&home, &[]);
    site.connect(&home, &key);
    assert!(sync(&home).starts_with("exit 0, accepted 1"));
}

#[test]
fn a_key_that_is_not_verified_changes_nothing() {
    let (site, mut home) = (Site::sqlite(), home());
    let connect =
        |home: &TestHome, url: &str, key: &str| home.terret_with_input(&["hub", "connect", url], key);
    let (url, key) = (&site.relay().url, site.hub().key("one", &[]));
    connect(&home, url, "").fails(2, "no key was given");
    connect(&home, url, "sk-some-other-secret").fails(2, "not a hub's key");
    assert_eq!(site.relay().take_sent(), "");
    connect(&home, url, Pretender::KEY).fails(1, "does not accept the key");
    site.while_away(|| connect(&home, url, &key).fails(1, "did not answer"));
    for (url, cause) in [
        ("http://hub.example", "needs https"),
        ("hub", "looks like"),
        ("https://me:pw@hub.example", "no user, password"),
    ] {
        connect(&home, url, &key).fails(2, cause);
    }
    home.set("CLAUDECODE", "1");
    connect(&home, url, &key).fails(1, "only the user");
    assert!(home.files_holding("", "terret_hub_").is_empty() && home.json(&["status"])["hub"].is_null());
}

#[test]
fn the_key_follows_no_redirect_and_reaches_a_proxy_only_inside_tls() {
    let ([hub, elsewhere], mut home) = ([(); 2].map(|()| Pretender::start()), home());
    for status in [301, 302, 307, 308] {
        hub.answer(status, &format!("{}/v1/connection", elsewhere.url), "");
        home.terret_with_input(&["hub", "connect", &hub.url], Pretender::KEY).fails(1, "follows no redirect");
    }
    hub.answer(200, "/", "<html>");
    for name in ["HTTP_PROXY", "HTTPS_PROXY"] {
        home.set(name, &elsewhere.url);
    }
    home.terret_with_input(&["hub", "connect", &hub.url], Pretender::KEY)
        .fails(1, "does not answer as a terret hub");
    assert_eq!(elsewhere.seen(), [""; 0]);

    elsewhere.answer(403, "/", "");
    home.terret_with_input(&["hub", "connect", "https://hub.example"], Pretender::KEY)
        .fails(1, "did not answer");
    let seen = elsewhere.seen().concat();
    assert!(seen.starts_with("CONNECT hub.example:443") && !seen.contains(Pretender::KEY), "{seen}");
}

#[test]
fn local_records_move_up_only_after_a_preview_and_a_yes() {
    let (site, mut home) = (Site::sqlite(), shop());
    capture(&home, 1, "Orders are stored in Postgres.");
    home.enter("diary");
    add(&home, "A PRIVATE thought.");
    site.connect(&home, &site.hub().key("one", &[]));
    insta::assert_snapshot!(
        "upload_preview",
        home.terret(&["hub", "upload"]).to_string().replace(&site.relay().url, "[HUB]")
    );
    home.terret_at_terminal(&["hub", "upload"], "n\n").success();
    assert!(!site.stores("Postgres") && synced(&home).is_empty());

    home.terret_at_terminal(&["hub", "upload", "--project", "shop"], "y\n").success();
    assert_eq!(synced(&site.machine("one")), ["Orders are stored in Postgres."]);
    assert!(!site.stores("PRIVATE") && !site.stores("diary"));
    assert_eq!(home.json(&["hub", "upload", "--approved"])["uploaded"], 1);
    assert_eq!((statements(&home).len(), &home.json(&["status"])["hub"]["localRecords"]), (2, &json!(0)));
    grant(&home, &[]);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 1));
}

/// A home whose hub has one record, and has not had a payload and a write.
fn with_work_for(site: &Site) -> TestHome {
    let home = site.machine("one");
    capture(&home, 1, "The FIRST hub has this.");
    StandIn::of(&home).answer_always(&StandIn::answer("A payload for the FIRST hub.").to_string());
    ClaudeSession::new(&home, 2, "shop").turn("Another question", "Done");
    site.while_away(|| (sync(&home), add(&home, "A write for the FIRST hub.")));
    StandIn::of(&home).answer_always(&StandIn::answer("Prepared anew.").to_string());
    home
}

#[test]
fn another_user_or_address_gets_nothing_that_was_meant_for_the_last() {
    let site = Site::sqlite();
    let (home, other) = (with_work_for(&site), Site::sqlite());
    let key = other.hub().key("one", &[]);
    let connected =
        home.terret_with_input(&["hub", "connect", &other.relay().url, "--json"], key).success().json();
    assert_eq!(
        (&connected["setAside"], &connected["writesSetAside"]),
        (&json!({ "grants": 1, "checkpoints": 1, "payloads": 1 }), &json!(1))
    );
    assert_eq!((sync(&home).as_str(), statements(&home).len()), ("exit 0", 0));
    grant(&home, &[]);
    assert_eq!(sync(&home), "exit 0, accepted 2");
    assert!(!other.relay().take_sent().contains("FIRST"));
    assert_eq!(home.json(&["hub", "outbox"])["writes"][0]["state"], "quarantined");
    home.json(&["capture", "pause"]);
    assert_eq!(home.json(&["capture", "purge"])["quarantined"], 1);

    let site = Site::sqlite();
    let home = with_work_for(&site);
    site.connect(&home, &site.hub().key("two", &[]));
    assert_eq!(synced(&home), [""; 0]);
}

#[test]
fn a_new_key_of_the_same_user_needs_a_new_grant_and_loses_no_work() {
    let site = Site::sqlite();
    let home = with_work_for(&site);
    site.connect(&home, &site.hub().key("one", &[]));
    assert_eq!(synced(&home), ["A write for the FIRST hub.", "The FIRST hub has this."]);
    grant(&home, &[]);
    assert_eq!((synced(&home).len(), StandIn::of(&home).calls()), (3, 2));
}

#[test]
fn an_interrupted_change_holds_sync_until_it_is_finished() {
    let site = Site::sqlite();
    let (home, moved) = (with_work_for(&site), Relay::to(&[&site.hub().url]));
    let connect = || home.terret_with_input(&["hub", "connect", &moved.url], site.hub().key("one", &[]));
    let fault = "CREATE TRIGGER fault BEFORE DELETE ON grants BEGIN SELECT RAISE(ABORT, 'a fault'); END";
    database(&home, "capture.db").execute_batch(fault).unwrap();
    connect().fails(1, "a fault");
    let _ = (site.relay().take_sent(), moved.take_sent());

    ClaudeSession::new(&home, 3, "shop").turn("A third question", "Done");
    home.terret(&["sync"]).fails(1, "was interrupted");
    home.terret(&["hub", "headers"]).fails(1, "was interrupted");
    assert_eq!([site.relay().take_sent(), moved.take_sent(), home.read(&key_file(&home))], [""; 3]);
    assert_eq!((StandIn::of(&home).calls(), &home.json(&["status"])["hub"]["changing"]), (2, &json!(true)));

    database(&home, "capture.db").execute_batch("DROP TRIGGER fault").unwrap();
    assert!(connect().success().stdout.contains("1 checkpoint, 1 payload, 1 write"));
    assert_eq!(synced(&home), ["The FIRST hub has this."]);
}

#[test]
fn disconnecting_removes_the_key_and_deletes_no_data() {
    let site = Site::sqlite();
    let (home, mate) = (with_work_for(&site), site.machine("two"));
    site.hub().operate(&["team", "create", "core", "one", "two"]).success();
    add(&mate, "A TEAMMATE's record.");
    mate.json(&["hub", "share", "--team", "core"]);
    assert_eq!(synced(&home).len(), 4);
    home.json(&["base", "backup", "../backup"]);
    let id = home.json(&["status"])["hub"]["keyId"].take();

    let said = site.while_away(|| {
        add(&home, "Written offline.");
        home.terret(&["hub", "disconnect"]).success().stdout
    });
    assert!(said.contains(&format!("terret hub key revoke {}", crate::text(&id))), "{said}");
    assert_eq!(["terret_hub_", "TEAMMATE"].map(|word| home.files_holding("", word)).concat(), [""; 0]);
    site.relay().take_sent();
    assert_eq!((synced(&home).len(), site.relay().take_sent()), (4, String::new()));
    assert_eq!(items(&site.machine("one").json(&["hub", "export"])["records"]).len(), 3);
    assert_eq!(home.json(&["hub", "disconnect"])["disconnected"], false);
}

#[test]
fn onboarding_connects_before_its_review_and_counts_only_what_the_hub_lacks() {
    let (site, first, mut second) = (Site::sqlite(), shop(), shop());
    let (key, url) = (site.hub().key("one", &[]), &site.relay().url);
    site.connect(&first, &key);
    let shared = ClaudeSession::new(&first, 1, "shop").turn("Use Postgres", "Done").file().to_owned();
    grant(&first, &[]);
    sync(&first);
    second.write(&shared, first.read(&shared));
    ClaudeSession::new(&second, 2, "shop").turn("Add an index", "Done");

    let words = ["--json", "onboard", "--hub", url, "--days", "15", "--all-projects"];
    let review = second.terret_with_input(&words, &key).success().json()["review"].take();
    assert_eq!((&review["hub"]["user"], &review["grants"][0]["calls"]), (&json!("one"), &json!(1)));
    assert_eq!(sync(&second), "exit 0");

    second.set("CLAUDECODE", "1");
    second.terret(&["onboard", "--yes", "--hub", "off"]).fails(1, "only the user can choose the hub");
    second.unset("CLAUDECODE");
    assert!(second.terret(&["onboard", "--yes", "--hub", "OFF"]).success().stdout.contains("key revoke"));
    assert_eq!(second.files_holding("", &key), [""; 0]);
}

#[test]
fn what_is_erased_or_changed_while_disconnected_reaches_the_hub_on_return() {
    let (site, home) = (Site::sqlite(), shop());
    let (key, other) = (site.hub().key("one", &[]), site.machine("one"));
    site.connect(&home, &key);
    capture(&home, 1, "FORGOTTEN with its session.");
    let [purged, edited, both] = ["PURGED.", "Edited.", "Both."].map(|statement| add(&home, statement));
    assert_eq!(synced(&other).len(), 4);
    home.json(&["hub", "disconnect"]);

    for erasure in [["memory", "purge", &purged], ["history", "forget", "00000001"]] {
        let run = home.terret(&[&erasure[..], &["--approved"]].concat()).success();
        assert!(run.stderr.contains("until you connect to it again"), "{run}");
    }
    for (home, id, statement) in
        [(&home, &edited, "Edited here."), (&home, &both, "Both, here."), (&other, &both, "Both, there.")]
    {
        home.json(&["memory", "edit", id, "--statement", statement]);
    }
    site.connect(&home, &key);
    assert!(!site.stores("PURGED") && !site.stores("FORGOTTEN"));
    let done = home.json(&["hub", "upload", "--approved"]);
    assert_eq!([&done["uploaded"], &done["overtaken"], &done["kept"]], [1, 1, 0]);
    assert_eq!([synced(&home), synced(&other)], [["Both, there.", "Edited here."]; 2]);
    let earlier = |id: &str| {
        crate::each(&other.json(&["memory", "show", id])["earlierVersions"], "statement")
            .into_iter()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (earlier(&edited), earlier(&both)),
        (vec![json!("Edited.")], vec![json!("Both, here."), json!("Both.")])
    );
    assert_eq!(home.json(&["status"])["hub"]["localRecords"], 0);
}

#[test]
fn another_user_of_the_same_hub_can_upload_the_same_records() {
    let site = Site::sqlite();
    let (home, first) = (site.machine("one"), site.machine("one"));
    let old = add(&home, "Use Redis.");
    home.json(&["memory", "add", "Drop Redis.", "--kind", "decision", "--supersedes", &old]);
    home.json(&["hub", "disconnect"]);
    site.connect(&home, &site.hub().key("two", &[]));
    assert_eq!(home.json(&["hub", "upload", "--approved"])["uploaded"], 2);
    assert_eq!(home.json(&["status"])["hub"]["localRecords"], 0);
    let exported = home.json(&["hub", "export"])["records"].take();
    let [kept, replaced] = ["Drop Redis.", "Use Redis."]
        .map(|words| items(&exported).iter().find(|own| own["statement"] == words).unwrap());
    assert!(kept["supersedes"] == replaced["id"] && replaced["id"] != old, "{exported}");
    first.terret(&["sync"]).success();
    assert_eq!(first.json(&["memory", "show", &old])["status"], "superseded");
}

#[test]
fn a_key_given_as_an_argument_is_not_repeated() {
    let run =
        home().terret(&["hub", "connect", "https://hub.example", Pretender::KEY]).fails(2, "no argument");
    assert!(!run.to_string().contains(Pretender::KEY));
}
