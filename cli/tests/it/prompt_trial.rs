//! What a model answered to the real prompt, for twenty varied packets. `tests/prompt_trial/cases.toml` says how it was asked.

use std::path::Path;

use serde::Deserialize;
use terret_fixtures::{ClaudeSession, StandIn};

use crate::{grant, home, records, sync, text};

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// A request, its report, and the record that was captured from them.
    earlier: Option<[String; 3]>,
    /// Requests and reports. A turn without a report was interrupted.
    turns: Vec<[String; 2]>,
    /// With these, aliases are on.
    #[serde(default)]
    private: Vec<String>,
    /// What no record may say.
    #[serde(default)]
    never: Vec<String>,
    #[serde(default)]
    is_empty: bool,
    #[serde(default)]
    supersedes: bool,
}

/// Captures a case with its stored reply, and says whether that was valid the first time.
fn replay(folder: &Path, case: &Case) -> bool {
    let home = home();
    let (model, mut session) = (StandIn::install(&home), ClaudeSession::new(&home, 1, "work"));
    home.json(&["config", "set", "capture.aliases", &(!case.private.is_empty()).to_string()]);
    grant(&home, &[]);
    let reply = std::fs::read_to_string(folder.join(format!("{}.json", case.name)));
    let mut reply = reply.unwrap_or_default();
    if let Some([request, report, statement]) = &case.earlier {
        session.turn(request, report);
        model.answer_call(1, &StandIn::answer(statement).to_string());
        sync(&home);
        reply = reply.replace("EARLIER_RECORD", text(&records(&home)[0]["id"]));
    }
    for [request, report] in &case.turns {
        if report.is_empty() {
            session.ask(request)
        } else {
            session.turn(request, report)
        };
    }
    let call = model.calls() + 1;
    model.answer_call(call, &reply);
    sync(&home);
    #[expect(clippy::disallowed_methods, reason = "it is the developer's own variable")]
    if let Some(dump) = std::env::var_os("TERRET_DUMP_PROMPTS") {
        let prompt = format!("{}\n{}", model.seen(call, "instructions"), model.seen(call, "input"));
        std::fs::write(Path::new(&dump).join(format!("{}.txt", case.name)), prompt).unwrap();
        return false;
    }
    if model.calls() > call {
        return false;
    }

    let (records, earlier) = (records(&home), usize::from(case.earlier.is_some()));
    let said = records[..records.len() - earlier]
        .iter()
        .map(|record| text(&record["statement"]).to_lowercase())
        .collect::<String>();
    assert_eq!(said.is_empty(), case.is_empty, "{}", case.name);
    assert_eq!(
        records.iter().any(|record| record["status"] == "superseded"),
        case.supersedes,
        "{}",
        case.name
    );
    case.never.iter().for_each(|words| assert!(!said.contains(words), "{}: {words}", case.name));
    for name in &case.private {
        assert!(
            !home.files_holding(home.data(), name).iter().any(|file| file.contains("hub.db")),
            "{}: {name}",
            case.name
        );
    }
    true
}

#[test]
fn at_least_18_of_a_models_20_replies_are_valid_the_first_time() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/prompt_trial");
    let Cases { case: cases } =
        toml_edit::de::from_str(&std::fs::read_to_string(folder.join("cases.toml")).unwrap()).unwrap();
    let invalid: Vec<&str> =
        cases.iter().filter(|case| !replay(&folder, case)).map(|case| case.name.as_str()).collect();
    assert!(cases.len() == 20 && invalid.len() <= 2, "{invalid:?}");
}
