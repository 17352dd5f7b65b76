//! Finding Pi, wiring it, and judging its settings.

use terret_core::{Harness as _, Host, Launcher, Runner, Wiring};
use terret_fixtures::TestHome;
use terret_pi::Pi;

use crate::{grant, home};

const OLD_PI: &str = "#!/bin/sh\necho 'pi - AI coding assistant'; echo '--no-session --no-tools'\n";

fn host(home: &TestHome) -> Host {
    Host::new(home.path("")).with_cwd(home.path("shop")).with_variable("PATH", home.bin())
}

fn wiring() -> Wiring {
    let mut wiring = Wiring::default();
    wiring.name = "terret".into();
    wiring
}

fn files_with_guidance(home: &TestHome) -> Vec<String> {
    home.json(&["install", "pi"]);
    home.files_holding(".pi/agent", "terret:begin")
}

#[test]
fn another_program_called_pi_is_not_the_agent() {
    let home = home();
    home.add_script("pi", "#!/bin/sh\necho 3.14159\n");
    let is_detected = || Pi.is_detected(&Pi.locate(&host(&home)));
    assert!(!is_detected());
    assert_eq!(grant(&home, &["--harness", "pi"])["harnesses"][0]["stall"]["kind"], "cannotIsolate");
    home.write(".pi/agent/auth.json", "{}");
    assert!(is_detected());
}

#[test]
fn install_exposes_the_tools_and_keeps_an_exposure_that_the_user_chose() {
    let mut home = home();
    home.set("PI_CODING_AGENT_DIR", home.path("moved"));
    home.write(
        "moved/mcp.json",
        "{\n  \"mcpServers\": {\n    \"mine\": { \"url\": \"http://127.0.0.1:1\" }\n  }\n}\n",
    );
    let before = home.users_files();
    home.json(&["install", "pi"]);
    insta::assert_snapshot!(home.stable(&home.read("moved/mcp.json")));
    assert!(home.read("moved/AGENTS.md").contains("get_work_context"));

    home.write("moved/mcp.json", home.read("moved/mcp.json").replace("direct", "deferred"));
    home.terret(&["install", "pi", "--check"]).success();
    home.json(&["uninstall", "pi"]);
    assert_eq!(home.users_files(), before);

    home.write("moved/mcp.json", "{ /* Pi ignores such a file */ }");
    home.terret(&["install", "pi"]).fails(1, "mcp.json");
}

#[test]
fn the_guidance_goes_into_the_file_in_effect_and_hides_none() {
    let home = home();
    assert_eq!(files_with_guidance(&home), ["AGENTS.md"]);
    home.write(".pi/agent/CLAUDE.md", "Mine");
    assert_eq!(files_with_guidance(&home), ["CLAUDE.md"]);
    assert!(!home.path(".pi/agent/AGENTS.md").exists());
    home.write(".pi/agent/AGENTS.override.md", "");
    assert_eq!(files_with_guidance(&home), ["AGENTS.override.md"]);
    home.terret(&["install", "pi", "--check"]).success();
}

#[tokio::test]
async fn a_release_without_mcp_is_not_told_of_the_tools() {
    let home = home();
    home.add_script("pi", OLD_PI);
    let (host, config) = (host(&home), Pi.config().unwrap());
    let (mut installation, runner) = (Pi.locate(&host), Runner::new(&host, home.path("private")));
    assert_eq!(config.edits(&host, &installation, &wiring()).len(), 3);
    installation.features = config.probe(Launcher::new(&host, &installation, &runner)).await;
    let files: Vec<_> =
        config.edits(&host, &installation, &wiring()).into_iter().map(|edit| edit.path).collect();
    assert_eq!(files, [home.path(".pi/agent/mcp.json")]);
}

#[test]
fn switches_hidden_instructions_and_stray_sessions_are_reported() {
    let home = home();
    let findings = || {
        let findings = Pi.diagnose(&host(&home), &Pi.locate(&host(&home)), &wiring()).into_iter();
        home.stable(
            &findings
                .map(|one| format!("{:?} {}: {}\n", one.level, one.topic, one.message))
                .collect::<String>(),
        )
    };
    home.json(&["install", "pi"]);
    let healthy = findings();
    home.write(".pi/agent/CLAUDE.md", "Mine");
    home.write(".pi/agent/settings.json", r#"{"extensions": ["-builtin:mcp"], "sessionDir": "chats"}"#);
    home.write(".pi/agent/mcp.json", r#"{"mcpServers": {"terret": {"exposure": "hidden"}}}"#);
    home.write("shop/.pi/mcp.json", r#"{"mcpServers": {"terret": {"enabled": false}}}"#);
    insta::assert_snapshot!(format!("{healthy}\n{}", findings()));
}
