//! The model that is chosen for capture, in the harnesses that only a script can stand in for.

use terret_core::PrepareError;
use terret_fixtures::{Scripted, StandIn, request_for};

use crate::home;

#[test]
fn kiro_and_cursor_are_told_the_model_and_the_users_settings_stay() {
    for (harness, settings, place, told) in [
        ("kiro", ".kiro/settings/cli.json", "settings", r#""chat.defaultModel":"small-1""#),
        #[cfg(target_os = "linux")]
        ("cursor", ".cursor/cli-config.json", "arguments", " --model small-1 "),
    ] {
        let home = home();
        Scripted::install(&home, harness);
        let users = r#"{"chat.defaultModel":"large-1","model":{"modelId":"large-1"}}"#;
        home.write(settings, users);
        home.prepare(terret::registry().find(harness).unwrap(), &request_for(Some("small-1"))).unwrap();
        assert!(Scripted::of(&home).seen(place).contains(told), "{harness}");
        assert_eq!(home.read(settings), users);
    }
}

#[test]
fn a_name_that_could_pass_for_a_flag_reaches_no_program() {
    let home = home();
    let claude = StandIn::install(&home);
    for name in ["--dangerously-skip-permissions", "", "haiku --verbose"] {
        let outcome = home.prepare(terret::registry().find("claude").unwrap(), &request_for(Some(name)));
        assert!(matches!(outcome, Err(PrepareError::Blocked { .. })), "{name}");
    }
    assert_eq!(claude.calls(), 0);
}
