//! Every adapter that comes with terret passes the conformance suite.

use serde_json::json;

use crate::{home, items, text};

#[test]
fn every_built_in_adapter_conforms() {
    let home = home();
    for harness in items(&home.json(&["harness", "list"])["harnesses"]) {
        let report = home.terret(&["harness", "check", text(&harness["id"]), "--json"]).success().json();
        for case in items(&report["cases"]) {
            // The live tests run this case with the real programs.
            let needs_program = case["name"] == "isolation" && harness["verified"] == "live";
            let needs_samples = case["name"] == "hook-events" && harness["verified"] == "documented";
            assert_eq!(
                case["outcome"],
                json!(if needs_program || needs_samples { "skipped" } else { "passed" }),
                "{report}"
            );
        }
    }
}
