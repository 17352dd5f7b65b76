//! The example's program is all of terret, with Quill in it.
#![cfg(all(unix, feature = "program"))]

use terret_core::Harness as _;
use terret_fixtures::TestHome;

#[test]
fn it_searches_wires_and_serves_quill() {
    let home = TestHome::new(env!("CARGO_BIN_EXE_terret-quill"));
    terret_quill::Quill.samples().unwrap().unpack_home(&home.path("")).unwrap();
    assert_eq!(home.json(&["search", "postgres"])["hits"][0]["harness"], "quill");
    home.json(&["install", "--all"]);
    assert!(home.read(".quill/settings.json").contains("terret-quill"));
    assert!(home.terret(&["doctor"]).success().stdout.contains("answers MCP"));
    home.terret(&["harness", "check", "quill"]).success();
}
