//! The two switches of the guidance.

use crate::{capture_status, grant, home};

#[test]
fn a_switch_rewrites_the_guidance_alone_and_uninstall_still_restores_the_file() {
    let home = home();
    terret_fixtures::StandIn::install(&home);
    home.write(".codex/AGENTS.md", "Mine\n");
    home.json(&["install", "codex", "--read-only"]);
    grant(&home, &[]);
    let (mut files, capture) = (home.users_files(), capture_status(&home));
    let asks = || ["clashes", "stock praise"].map(|words| home.read(".codex/AGENTS.md").contains(words));
    assert_eq!(asks(), [true, false]);

    let run = home.terret(&["config", "set", "guidance.growth_feedback", "on"]).success();
    assert!(run.stderr.contains("rewrote ~/.codex/AGENTS.md"), "{run}");
    assert_eq!(asks(), [true, true]);
    assert_eq!(
        home.json(&["config", "set", "guidance.decision_alignment", "off"])["guidance"]["decisionAlignment"],
        false
    );
    assert_eq!(asks(), [false, true]);
    home.terret(&["install", "codex", "--check"]).success();
    files.insert(".codex/AGENTS.md".into(), Some(home.read(".codex/AGENTS.md").into()));
    assert_eq!((home.users_files(), capture_status(&home)), (files, capture));
    home.json(&["uninstall", "codex"]);
    assert_eq!(home.read(".codex/AGENTS.md"), "Mine\n");
}
