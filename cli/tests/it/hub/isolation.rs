//! No route and no tool shows or changes what is another user's. The lists come from the hub, so a new one must be added here.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use terret_fixtures::{ServedHub, delivery};

use super::{Site, given};
use crate::{each, items, text};

super::suite!(
    no_route_reaches_another_user,
    no_route_answers_without_a_valid_key,
    a_read_only_key_changes_nothing,
    no_tool_reference_or_cursor_reaches_another_user,
);

/// A user with one of everything, who is in a team and shares only another project with it.
struct Owner {
    key: String,
    /// A request for each route, aimed at what is theirs.
    requests: Vec<(&'static str, String, Value)>,
}

impl Owner {
    fn of(hub: &ServedHub) -> Self {
        let (key, body) =
            (hub.key("one", &[]), delivery("canaryshop", "canarysession", "The CANARY plan is first."));
        hub.key("two", &[]);
        hub.operate(&["team", "create", "core", "one", "two"]).success();
        let receipt = hub.ask(&key, "POST /v1/payloads", &body).ok()["receiptId"].take();
        hub.ask(&key, "POST /v1/payloads", &delivery("canaryshop", "later", "The CANARY plan is second."))
            .ok();
        let open = json!({ "project": { "id": "ab12", "label": "open" }, "team": "core" });
        hub.ask(&key, "POST /v1/shares", &open).ok();
        let seen = |model| json!({ "sessions": [{ "sessionRef": "canarysession", "turns": [{ "turn": 1, "model": model, "shows": [] }] }] });
        hub.ask(&key, "POST /v1/profile/observations", &seen("CANARY-model")).ok();
        let mut whole = hub.ask(&key, "GET /v1/export", &Value::Null).ok()["records"][0].take();
        let cursor = hub.ask(&key, "POST /v1/feed", &json!({})).ok()["cursor"].take();

        let (id, turn) = (text(&whole["id"]).to_owned(), &body["turns"][0]["key"]);
        let project = json!({ "id": body["project"]["id"], "label": "mine" });
        let project_id = text(&project["id"]);
        (whole["statement"], whole["title"], whole["projectLabel"]) =
            ("Mine now.".into(), "Mine".into(), "mine".into());
        let mut own = delivery("mine", "canarysession", "Mine now.");
        own["project"] = project.clone();
        let mut forced = own.clone();
        forced["replaces"] = json!({ "receipts": [receipt], "goneTurns": [] });
        let none = || Value::Null;
        let requests = vec![
            ("GET /v1/connection", String::new(), none()),
            ("POST /v1/turns", String::new(), json!({ "turnKeys": [turn] })),
            ("GET /v1/receipts/{id}", text(&receipt).to_owned(), none()),
            ("GET /v1/profile", String::new(), none()),
            ("GET /v1/records", format!("?project={project_id}"), none()),
            ("GET /v1/records", format!("?before={id}"), none()),
            ("GET /v1/records/{id}", id.clone(), none()),
            ("GET /v1/projects", String::new(), none()),
            ("GET /v1/shares", String::new(), none()),
            ("POST /v1/feed", String::new(), json!({ "cursor": cursor })),
            ("GET /v1/export", String::new(), none()),
            ("POST /v1/payloads/force", String::new(), forced),
            ("POST /v1/payloads", String::new(), own),
            ("POST /v1/profile/observations", String::new(), seen("mine")),
            (
                "POST /v1/records",
                String::new(),
                json!({ "id": id, "project": project, "kind": "fact", "statement": "Mine.", "by": "user" }),
            ),
            (
                "POST /v1/records",
                String::new(),
                json!({ "project": project, "kind": "fact", "statement": "Mine.", "by": "user", "supersedes": id }),
            ),
            ("POST /v1/changes", String::new(), json!({ "id": id, "action": "suppress", "by": "user" })),
            ("POST /v1/import", String::new(), json!({ "records": [whole], "restores": true })),
            ("POST /v1/shares", String::new(), json!({ "project": project, "team": "core" })),
            (
                "POST /v1/projects/links",
                String::new(),
                json!({ "from": project_id, "into": { "id": "cd34", "label": "mine" } }),
            ),
            ("POST /v1/feed", String::new(), json!({})),
            ("DELETE /v1/shares", "?project=ab12&team=core".to_owned(), none()),
            ("DELETE /v1/records/{id}", id.clone(), none()),
            (
                "POST /v1/erasures",
                String::new(),
                json!({ "sessions": ["canarysession"], "turnKeys": [turn], "projects": [project_id] }),
            ),
            ("DELETE /v1/user", String::new(), none()),
        ];
        let document = hub.ask("", "GET /openapi.json", &Value::Null).ok();
        let methods = |(path, item): (&String, &Value)| {
            Vec::from_iter(
                item.as_object().unwrap().keys().map(|own| format!("{} {path}", own.to_uppercase())),
            )
        };
        let routes: BTreeSet<String> =
            document["paths"].as_object().unwrap().iter().flat_map(methods).collect();
        assert_eq!(routes, requests.iter().map(|(route, ..)| (*route).to_owned()).collect());
        Self { key, requests }
    }

    /// Makes every request with this key, and sees that none changes what is theirs.
    fn try_all(&self, hub: &ServedHub, key: &str, check: impl Fn(&str, u16, &str)) {
        let before = self.export(hub);
        for (route, ending, body) in &self.requests {
            let reply = hub.ask(key, &(route.replace("{id}", "") + ending), body);
            check(route, reply.status, &reply.body.to_string());
            assert_eq!(self.export(hub), before, "{route}");
        }
    }

    fn export(&self, hub: &ServedHub) -> Value {
        hub.ask(&self.key, "GET /v1/export", &Value::Null).ok()
    }
}

fn no_route_reaches_another_user(site: &Site) {
    let (hub, owner) = (site.hub(), Owner::of(site.hub()));
    let receipt = owner.export(hub)["holdings"][0]["receiptId"].take();
    owner.try_all(hub, &hub.key("two", &[]), |route, status, body| {
        assert!(status != 400 && status < 500, "{route}: {status} {body}");
        assert!(!["CANARY", "canaryshop"].iter().any(|word| body.contains(word)), "{route}: {body}");
        // The import names it itself.
        assert!(route == "POST /v1/feed" || !body.contains(text(&receipt)), "{route}: {body}");
    });
}

fn no_route_answers_without_a_valid_key(site: &Site) {
    let (hub, owner) = (site.hub(), Owner::of(site.hub()));
    let revoked = hub.home.json(&["hub", "key", "create", "--user", "one"]);
    hub.ask(text(&revoked["key"]), "GET /v1/connection", &Value::Null).ok();
    hub.operate(&["key", "revoke", text(&revoked["id"])]).success();
    for key in ["", "nonsense", terret_fixtures::Pretender::KEY, text(&revoked["key"])] {
        owner.try_all(hub, key, |route, status, _| assert_eq!(status, 401, "{route}"));
        for route in ["POST /mcp", "GET /mcp", "GET /v1/unknown", "GET /v1"] {
            assert_eq!(hub.ask(key, route, &Value::Null).status, 401, "{route}");
        }
    }
}

fn a_read_only_key_changes_nothing(site: &Site) {
    let (hub, owner) = (site.hub(), Owner::of(site.hub()));
    let key = hub.key("one", &["--read-only"]);
    owner.try_all(hub, &key, |route, status, _| {
        let reads = route.starts_with("GET") || ["POST /v1/turns", "POST /v1/feed"].contains(&route);
        assert_eq!(status, if reads { 200 } else { 403 }, "{route}");
    });
    let tools = hub.rpc(&key, "tools/list", json!({}));
    assert_eq!(each(&tools["result"]["tools"], "name"), ["get_work_context", "inspect_context_evidence"]);
    let before = owner.export(hub);
    let note = json!({ "kind": "failure", "statement": "It broke.", "project": "canaryshop" });
    assert!(
        hub.rpc(&key, "tools/call", json!({ "name": "update_memory", "arguments": note }))["error"]
            .is_object()
    );
    assert_eq!(owner.export(hub), before);
}

fn no_tool_reference_or_cursor_reaches_another_user(site: &Site) {
    let (hub, owner) = (site.hub(), Owner::of(site.hub()));
    let question = json!({ "question": "plan", "mode": "inventory", "limit": 1 });
    let own = hub.call(&owner.key, "get_work_context", question.clone())["structuredContent"].take();
    assert!(given(&own)[0].contains("CANARY"));
    let (reference, before) = (&own["records"][0]["reference"], owner.export(hub));
    let (project, id) = (&before["projects"][0]["id"], &before["records"][0]["id"]);
    let mut next = question.clone();
    next["cursor"] = own["coverage"]["cursor"].clone();
    let version = &own["records"][0]["versionId"];
    let correction = |record| json!({ "reference": record, "versionId": version, "userRequest": "Mend its date", "date": "2026-01-02" });
    let calls = [
        ("get_work_context", question),
        ("get_work_context", next),
        ("get_work_context", json!({ "question": "plan", "includeBackground": true, "minScore": 0 })),
        ("get_work_context", json!({ "question": "plan", "project": project })),
        ("inspect_context_evidence", json!({ "references": [reference] })),
        ("correct_context_claim", correction(reference)),
        ("correct_context_claim", correction(id)),
        (
            "update_memory",
            json!({ "kind": "failure", "statement": "The plan is first.", "project": project }),
        ),
        (
            "update_memory",
            json!({ "kind": "failure", "statement": "The plan is third.", "project": "open", "supersedes": reference }),
        ),
        (
            "update_memory",
            json!({ "kind": "failure", "statement": "The plan is second.", "project": "open" }),
        ),
    ];
    let other = hub.key("two", &[]);
    let tools = hub.rpc(&other, "tools/list", json!({}));
    let names: BTreeSet<&str> =
        items(&tools["result"]["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    assert_eq!(names, calls.iter().map(|(name, _)| *name).collect());
    for (tool, arguments) in &calls {
        for headers in [&[][..], &[("terret-project", text(project))]] {
            let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
            let result =
                hub.ask_with(&other, "POST /mcp", headers, request.to_string().into()).ok()["result"]
                    .to_string();
            assert!(
                result.contains("content") && !result.contains("CANARY") && !result.contains("canaryshop"),
                "{tool}: {result}"
            );
        }
    }
    assert_eq!(owner.export(hub), before);
    // With the owner's key the same calls do reach them.
    for (tool, arguments) in [&calls[1], &calls[4], &calls[5]] {
        let result = hub.call(&owner.key, tool, arguments.clone()).to_string();
        assert!(result.contains("CANARY"), "{tool}: {result}");
    }
}
