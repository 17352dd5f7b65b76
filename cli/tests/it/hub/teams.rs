//! Sharing a project with a team.

use serde_json::{Value, json};
use terret_fixtures::McpClient;

use super::{Site, add, capture, given, synced};
use crate::{each, home, records, text};

super::suite!(
    teammates_recall_only_the_approved_records_of_a_shared_project,
    whatever_ends_a_share_empties_the_replicas,
    claiming_an_origin_shows_a_team_no_other_project
);

fn teammates_recall_only_the_approved_records_of_a_shared_project(site: &Site) {
    let (hub, [mut author, mate, stranger]) =
        (site.hub(), ["one", "two", "three"].map(|user| site.machine(user)));
    hub.operate(&["team", "create", "Core", "one", "two"]).success();
    let id = add(&author, "An EARLIER wording.");
    author.json(&["memory", "edit", &id, "--statement", "Invoices are numbered by year."]);
    McpClient::connect(&author, json!({}))
        .call("update_memory", json!({ "kind": "failure", "statement": "An UNAPPROVED invoice guess." }));
    author.enter("diary");
    add(&author, "A PRIVATE invoice.");
    author.enter("shop");
    assert_eq!(synced(&mate), [""; 0]);

    stranger.terret(&["hub", "share", "--team", "core"]).fails(1, "you are in no team `core`");
    insta::assert_snapshot!("shared", author.terret(&["hub", "share", "--team", "core"]));
    assert_eq!(
        (synced(&mate), synced(&stranger)),
        (vec!["Invoices are numbered by year.".to_owned()], vec![])
    );
    let key = hub.key("two", &[]);
    let served =
        hub.call(&key, "get_work_context", json!({ "question": "invoice numbers", "project": "shop" }));
    for context in [&mate.json(&["context", "invoice numbers"]), &served["structuredContent"]] {
        assert_eq!(
            (given(context), &context["records"][0]["author"]),
            (vec!["Invoices are numbered by year."], &json!("one"))
        );
    }
    let shown = hub.ask(&key, &format!("GET /v1/records/{id}"), &Value::Null).ok().to_string();
    for word in ["EARLIER", "UNAPPROVED", "PRIVATE", "diary"] {
        assert!(mate.files_holding(mate.data(), word).is_empty() && !shown.contains(word), "{word}");
    }

    mate.terret(&["memory", "suppress", &id]).fails(1, "only they can change it");
    mate.terret(&["memory", "purge", &id, "--approved"]).fails(1, "only they can change it");
    assert_eq!(
        hub.ask(&key, "POST /v1/changes", &json!({ "id": id, "action": "suppress", "by": "user" })).status,
        403
    );
    assert_eq!(hub.ask(&key, &format!("DELETE /v1/records/{id}"), &Value::Null).status, 403);
    assert_eq!(mate.terret(&["memory", "export", "--all-projects"]).success().stdout, "");

    // One who has no clone yet sees the project by its name.
    let elsewhere = home();
    site.connect(&elsewhere, &key);
    assert_eq!(each(&elsewhere.json(&["project", "list"])["elsewhere"], "label"), ["shop"]);
}

fn whatever_ends_a_share_empties_the_replicas(site: &Site) {
    let (hub, [author, mate]) = (site.hub(), ["one", "two"].map(|user| site.machine(user)));
    capture(&author, 1, "The vendor is Quokkaworks.");
    let id = text(&records(&author)[0]["id"]).to_owned();
    let endings: [(_, &[&str]); 6] = [
        (&author, &["hub", "share", "--team", "core", "--undo"]),
        (&hub.home, &["hub", "team", "remove", "core", "one"]),
        (&hub.home, &["hub", "team", "remove", "core", "two"]),
        (&hub.home, &["hub", "team", "delete", "core"]),
        (&author, &["memory", "suppress", &id]),
        (&author, &["memory", "purge", &id, "--approved"]),
    ];
    for (who, ending) in endings {
        hub.operate(&["team", "create", "core", "one", "two"]).success();
        author.json(&["hub", "share", "--team", "core"]);
        author.json(&["memory", "approve", &id]);
        assert_eq!(synced(&mate), ["The vendor is Quokkaworks."], "before {ending:?}");
        who.json(ending);
        assert_eq!(
            [synced(&mate), mate.files_holding(mate.data(), "Quokkaworks")].concat(),
            [""; 0],
            "{ending:?}"
        );
    }
}

fn claiming_an_origin_shows_a_team_no_other_project(site: &Site) {
    let (hub, [mut author, mate]) = (site.hub(), ["one", "two"].map(|user| site.machine(user)));
    hub.operate(&["team", "create", "core", "one", "two"]).success();
    let shared = add(&author, "Shared.");
    author.json(&["hub", "share", "--team", "core"]);
    author.enter("diary");
    add(&author, "PRIVATE.");
    let agent = hub.key("one", &["--harness", "codex"]);
    let projects = hub.ask(&agent, "GET /v1/projects", &Value::Null).ok()["projects"].take();
    let claimed =
        json!({ "id": projects[0]["id"], "label": "diary", "originHash": projects[1]["originHashes"][0] });
    assert!(projects[0]["label"] == "diary" && claimed["originHash"].is_string(), "{projects}");
    let addition = json!({ "project": claimed, "kind": "fact", "statement": "An agent's.", "by": "agent" });
    hub.ask(&agent, "POST /v1/records", &addition).ok();
    assert_eq!(synced(&mate), ["Shared."]);

    mate.terret(&["memory", "add", "Not so.", "--kind", "fact", "--disputes", &shared])
        .fails(1, "the record is one's");
    author.enter("shop");
    author.json(&["hub", "share", "--team", "core", "--undo"]);
    assert!(mate.terret(&["sync"]).stdout.contains("1 change received"));
}
