//! `memory export` and `memory import`.

use serde_json::{Value, json};
use terret_fixtures::{StandIn, TestHome};

use crate::capture::home_with_a_decision;
use crate::capture_force::{answer_with, standing};
use crate::memory_review::{add, shop, show};
use crate::{each, grant, records, sync, text};

fn export(home: &TestHome) -> String {
    home.terret(&["memory", "export", "--all-projects"]).success().stdout
}

fn import(home: &TestHome, lines: &str, flags: &[&str]) -> Value {
    home.terret_with_input(&[&["memory", "import", "-", "--json"], flags].concat(), lines).success().json()
}

#[test]
fn a_restored_export_is_the_same_and_forgetting_its_session_still_erases_it() {
    let mut home = home_with_a_decision();
    StandIn::of(&home).answer_call(1, &answer_with(&[("a", "A1."), ("b", "B1.")]).to_string());
    grant(&home, &[]);
    sync(&home);
    home.write("shop/a.rs", "one");
    home.enter("shop");
    let ids: Vec<String> = records(&home).iter().map(|record| text(&record["id"]).to_owned()).collect();
    let own = add(&home, "Größe 缓存\nis \"kept\".", &["--supersedes", &ids[0], "--disputes", &ids[1]]);
    home.json(&["memory", "pin", &own, "--reason", "Needed daily"]);
    let exported = export(&home);

    home.set("TERRET_BASE", "second");
    assert_eq!(import(&home, &exported, &["--restore"])["imported"], 3);
    assert_eq!(export(&home), exported);
    assert_eq!(import(&home, &exported, &["--restore", "--here"])["known"], 3);
    assert_eq!(
        each(&home.json(&["memory", "list"])["records"], "status"),
        ["approved", "superseded", "disputed"]
    );
    assert_eq!(home.json(&["history", "forget", "00000001", "--approved"])["records"], 2);
}

#[test]
fn an_import_finds_its_project_by_origin_and_only_proposes() {
    let (from, into) = (shop(), shop());
    for home in [&from, &into] {
        home.git("shop", &["remote", "add", "origin", "https://example.com/team/shop.git"]);
    }
    let id = add(&from, "Carts are cached.", &[]);
    from.json(&["memory", "suppress", &add(&from, "Logos are blue.", &[])]);
    add(&into, "Mine.", &[]);
    let exported = format!("\u{feff}{}", export(&from).replace('\n', "\r\n"));
    assert_eq!(
        import(&into, &exported, &[]),
        json!({ "imported": 2, "known": 0, "unknownProjects": [], "skipped": [] })
    );
    assert_eq!(
        standing(&into),
        ["approved Mine.", "candidate Carts are cached.", "suppressed Logos are blue."]
    );
    assert_eq!(each(&show(&into, &id)["earlierVersions"], "status"), ["approved"]);
    assert_eq!(into.json(&["memory", "review"])["queue"][0]["records"][0]["origin"], "import");
}

#[test]
fn a_bad_line_costs_only_itself() {
    let (from, into) = (shop(), shop());
    add(&from, "Carts are cached.", &[]);
    let good = export(&from);
    let id = text(&records(&from)[0]["id"]).to_owned();
    let lines = [
        "{\"cut\n".to_owned(),
        "{\"kind\":\"plum47canary\"}\n".to_owned(),
        good.replace("a.rs", "../.ssh/config"),
        good.replace("Carts are", "/home/ana/carts is"),
        good.replace(&id, "x"),
        good.replace("Carts are", "DB_PASSWORD=plum47canary is"),
    ];
    let run = into.terret_with_input(&["memory", "import", "-", "--here"], lines.concat());
    insta::assert_snapshot!(run);
    assert_eq!((records(&into).len(), into.files_holding("", "plum47")), (1, Vec::new()));
}
