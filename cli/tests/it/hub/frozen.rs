//! Each release leaves a hub on each database in `tests/frozen`, with the base of one of its clients.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, Pretender, TestHome};

use super::{Site, add, capture, given, synced};
use crate::backup::base_file;
use crate::frozen::{assert_holds, copy, empty_tables, opened, read, releases, to_freeze};
use crate::{database, each, grant, records, sync, text};

super::suite!(this_version_can_fill_every_table, the_hub_of_each_release_opens_whole);

/// No key that was ever secret is committed.
const KEY: &str = Pretender::KEY;
const ROUTES: [&str; 5] =
    ["GET /v1/export", "GET /v1/records", "GET /v1/projects", "GET /v1/shares", "GET /v1/profile"];
const READINGS: [&str; 2] = ["memory list --all-projects --json", "hub outbox --json"];

impl Site {
    fn folder_in(&self, release: &Path) -> PathBuf {
        release.join(if self.postgres.is_some() { "hub-postgres" } else { "hub-sqlite" })
    }

    fn execute(&self, sql: &str) {
        match &self.postgres {
            Some(postgres) => drop(postgres.sql(sql)),
            None => database(&self.hub().home, "served.db").execute_batch(sql).unwrap(),
        }
    }

    fn empty_tables(&self) -> Vec<String> {
        let Some(postgres) = &self.postgres else { return empty_tables(&self.hub().home) };
        let tables = postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
        tables
            .lines()
            .filter(|table| postgres.sql(&format!("SELECT count(*) FROM {table}")) == "0")
            .map(Into::into)
            .collect()
    }

    fn dump(&self, folder: &Path) {
        let Some(postgres) = &self.postgres else {
            return self.execute(&format!("VACUUM INTO '{}'", folder.join("served.db").display()));
        };
        let dump = postgres.run("pg_dump", &["--no-owner"]);
        // Without what only some versions of psql take.
        let lines = dump.lines().filter(|line| {
            !line.is_empty()
                && !["--", "\\restrict", "\\unrestrict"].iter().any(|start| line.starts_with(start))
        });
        std::fs::write(folder.join("dump.sql"), String::from_iter(lines.flat_map(|line| [line, "\n"])))
            .unwrap();
    }

    /// Another hub of this kind, on a release's data.
    fn restored(&self, folder: &Path) -> Self {
        let mut site = Self::on(self.postgres.as_ref().map(|_| terret_fixtures::Postgres::start()));
        let (hub, relay) = site.served.as_mut().unwrap();
        hub.kill();
        if let Some(postgres) = &site.postgres {
            postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
            postgres
                .run("psql", &["-v", "ON_ERROR_STOP=1", "--file", folder.join("dump.sql").to_str().unwrap()]);
        } else {
            for ending in ["-wal", "-shm"] {
                let _ =
                    std::fs::remove_file(hub.home.path(&base_file(&hub.home, &format!("served.db{ending}"))));
            }
            std::fs::copy(folder.join("served.db"), hub.home.path(&base_file(&hub.home, "served.db")))
                .unwrap();
        }
        hub.restart(None);
        relay.point_at(&[&hub.url]);
        site
    }
}

fn fill(site: &Site) -> TestHome {
    let (hub, [home, mate]) = (site.hub(), ["earlier", "two"].map(|user| site.machine(user)));
    capture(&home, 1, "This went to an earlier account.");
    let id = hub.home.json(&["hub", "key", "create", "--user", "one"])["id"].take();
    site.execute(&format!(
        "UPDATE keys SET hash = '{}' WHERE id = '{}'",
        terret_core::digest([KEY]),
        text(&id)
    ));
    site.connect(&home, KEY);
    hub.operate(&["team", "create", "core", "one", "two"]).success();
    add(&mate, "The heron is a teammate's.");
    [&home, &mate].iter().for_each(|member| drop(member.json(&["hub", "share", "--team", "core"])));

    ClaudeSession::new(&home, 2, "shop").turn("Plan it first", "Done");
    grant(&home, &[]);
    sync(&home);
    home.json(&["memory", "purge", text(&records(&home)[0]["id"]), "--approved"]);
    home.json(&["memory", "edit", &add(&home, "The walrus is small."), "--statement", "The walrus is fed."]);
    McpClient::connect(&home, json!({}))
        .call("update_memory", json!({ "kind": "activity", "statement": "Refunds were begun." }));
    site.while_away(|| add(&home, "The lemur waits."));
    home
}

fn this_version_can_fill_every_table(site: &Site) {
    let home = fill(site);
    assert_eq!(site.empty_tables(), [""; 0]);
    let is_a_clients =
        |table: &&String| ["connection.db", "sources", "quarantined"].iter().any(|part| table.contains(part));
    assert_eq!(empty_tables(&home).iter().find(is_a_clients), None);
    let Some(folder) = to_freeze().map(|release| site.folder_in(&release)) else { return };
    let _ = std::fs::remove_dir_all(&folder);
    copy(&home.path(&base_file(&home, "")), &folder.join("client"));
    site.dump(&folder);
    let served = ROUTES.map(|route| (route, site.hub().ask(KEY, route, &Value::Null).ok()));
    let expected = Value::from_iter(served.into_iter().chain(READINGS.map(|line| (line, read(&home, line)))));
    std::fs::write(folder.join("expected.json"), format!("{expected:#}\n")).unwrap();
}

fn the_hub_of_each_release_opens_whole(kind: &Site) {
    for release in releases().read_dir().unwrap() {
        let folder = kind.folder_in(&release.unwrap().path());
        let (site, home) = (kind.restored(&folder), opened(&folder.join("client")));
        let expected: Value =
            serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        ROUTES.iter().for_each(|route| {
            assert_holds(&site.hub().ask(KEY, route, &Value::Null).ok(), &expected[route], route)
        });
        READINGS.iter().for_each(|line| assert_holds(&read(&home, line), &expected[line], line));
        assert_eq!(
            each(&site.hub().home.json(&["hub", "key", "list"])["keys"], "user"),
            ["earlier", "one", "two"]
        );
        let found = site.hub().call(KEY, "get_work_context", json!({ "question": "walrus" }));
        assert_eq!(given(&found["structuredContent"]), ["The walrus is fed."]);

        // The client goes on from its cursor, at the hub's present address.
        let moved = "UPDATE connection SET body = json_set(body, '$.url', ?)";
        database(&home, "connection.db").execute(moved, [&site.relay().url]).unwrap();
        assert_eq!(home.json(&["sync"])["hub"], json!({ "sent": 1, "refused": 0, "received": 1 }));
        assert_eq!(synced(&home).len(), 5);
    }
}
