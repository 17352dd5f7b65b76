//! What in OpenCode's settings keeps terret from its model. OpenCode never deletes a session by itself.

use serde_json::Value;
use terret_core::{Finding, Host, Installation, Wiring};

use crate::config::{claude_instructions, servers_named};
use crate::layout;
use crate::program::Major;
use crate::settings::{self, LastUse};

pub(crate) fn findings(host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let major = LastUse::read(installation).major();
    let settings = match settings::read(host, installation, major) {
        Ok(settings) => settings,
        Err(path) => {
            let message = format!("OpenCode cannot read `{}`", path.display());
            return vec![Finding::failure("switched-off", message, "mend that file")];
        }
    };
    let name = &wiring.name;
    let mut findings = vec![Finding::ok("retention", "OpenCode keeps sessions until you delete them")];
    if let Some((key, allowance)) = denial(&settings, name) {
        let message = format!("`{key}` in OpenCode's config denies terret's tools");
        findings.push(Finding::failure("switched-off", message, format!("add {allowance} at its end")));
    }
    if major == Major::Two
        && servers_named(&settings, name).next().is_some_and(|entry| entry["codemode"] != false)
    {
        findings.push(Finding::warning(
            "hidden-tools",
            "OpenCode 2 offers terret's tools only to scripts",
            "run `terret install opencode` again, with every version of OpenCode that you use on PATH",
        ));
    }
    let own = layout::config_folder(installation).join("AGENTS.md");
    let holds_only_guidance = own.metadata().is_ok_and(|file| file.len() > 0) && !wiring.has_other_text(&own);
    if let Some(hidden) =
        claude_instructions(host, wiring).filter(|_| major == Major::One && holds_only_guidance)
    {
        findings.push(Finding::warning(
            "hidden-instructions",
            format!("OpenCode 1 does not read `{}`, because `{}` exists", hidden.display(), own.display()),
            "delete the second file, which holds only terret's guidance, and run `terret install opencode`",
        ));
    }
    findings
}

/// The setting that denies the server's tools, and the rule that would allow them. The last rule that matches wins.
fn denial(settings: &Value, server: &str) -> Option<(&'static str, String)> {
    let tool = format!("{server}_get_work_context");
    let by_pattern = |key: &str| {
        let rules = settings[key].as_object().into_iter().flatten();
        rules.rev().find(|(pattern, _)| matches(pattern, &tool)).map(|(_, rule)| rule)
    };
    let mut listed = settings["permissions"].as_array().into_iter().flatten();
    let listed =
        listed.rfind(|rule| rule["resource"] == "*" && matches(rule["action"].as_str().unwrap_or(""), &tool));
    if let Some(rule) = listed {
        let allowance = format!(r#"{{"action": "{server}_*", "resource": "*", "effect": "allow"}}"#);
        return (rule["effect"] == "deny").then_some(("permissions", allowance));
    }
    if let Some(rule) = by_pattern("permission").or(settings.get("permission").filter(|all| all.is_string()))
    {
        return (rule == "deny" || rule["*"] == "deny")
            .then(|| ("permission", format!(r#""{server}_*": "allow""#)));
    }
    (by_pattern("tools")? == false).then(|| ("tools", format!(r#""{server}_*": true"#)))
}

/// OpenCode's wildcards: `*` is any text, and `?` one character.
fn matches(pattern: &str, name: &str) -> bool {
    // For each start of the name, whether the pattern so far can end there.
    let mut ends: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    for symbol in pattern.bytes() {
        ends = match symbol {
            b'*' => (0..ends.len()).map(|length| ends[..=length].contains(&true)).collect(),
            _ => {
                let steps =
                    name.bytes().zip(&ends).map(|(byte, &end)| end && (symbol == b'?' || symbol == byte));
                [false].into_iter().chain(steps).collect()
            }
        };
    }
    ends[name.len()]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_rule_that_matches_decides() {
        let deny = |action| json!({ "action": action, "resource": "*", "effect": "deny" });
        let cases = [
            (json!({}), None),
            (json!({ "tools": { "terret*": false } }), Some("tools")),
            (json!({ "tools": { "terret-work_*": false, "other_*": false } }), None),
            (json!({ "permission": "deny" }), Some("permission")),
            (json!({ "permission": { "*": "deny", "terr?t_*": "ask" } }), None),
            (json!({ "permission": { "terret_*": "allow", "*_context": "deny" } }), Some("permission")),
            (json!({ "permissions": [deny("shell")] }), None),
            (json!({ "permissions": [deny("*")] }), Some("permissions")),
        ];
        for (settings, key) in cases {
            assert_eq!(denial(&settings, "terret").map(|(key, _)| key), key, "{settings}");
        }
    }
}
