//! The rules that a payload must meet. A problem names a field and a rule, and quotes nothing.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Attribution, Confidence, Delivery, Evidence, MessageRef, PAYLOAD_VERSION, PrivateName, Record, Role,
    Source,
};

const TITLE_CHARACTERS: usize = 120;
const TEXT_CHARACTERS: usize = 1_000;
const LIST_ITEMS: usize = 30;
const ENTITIES: usize = 20;
const NAMES: usize = 50;
const SOURCES: usize = 128;
const PATH_CHARACTERS: usize = 4_096;
const REPORTED_PROBLEMS: usize = 20;

type Check = (fn(&str) -> bool, &'static str);

/// What no hub may receive, from anyone.
const NEVER: [Check; 2] = [
    (terret_redact::has_secret, "contains what looks like a secret; say only that one exists"),
    (terret_redact::has_absolute_path, "contains an absolute path; give it from the top of the project"),
];

/// What must not be carried over from a session either.
const NOT_FROM_SESSIONS: [Check; 3] = [
    (terret_redact::has_code_block, "contains a block of code; describe it in words"),
    (terret_redact::has_email_address, "contains an e-mail address; name the person's role instead"),
    (
        |text| text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()),
        "contains a control character",
    ),
];

/// One broken rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    field: String,
    message: String,
}

impl Problem {
    /// A problem with this field. The message goes on from the field's name.
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.field, self.message)
    }
}

/// The rules that something breaks: one or more.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Invalid(Vec<Problem>);

impl Invalid {
    /// The first twenty problems.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Problem> for Invalid {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join(" | "))
    }
}

impl std::error::Error for Invalid {}

/// Checks a statement that is part of no record.
pub fn check_statement(statement: &str) -> Result<(), Invalid> {
    let mut rules = Rules::default();
    rules.bounded("the statement", statement, TEXT_CHARACTERS, &NEVER);
    rules.finish()
}

impl Record {
    /// Checks a record that came from no payload.
    pub fn validate(&self) -> Result<(), Invalid> {
        let mut rules = Rules::default();
        rules.bounded("the statement", &self.statement, TEXT_CHARACTERS, &NEVER);
        let others = [
            ("the title", self.title.as_ref()),
            ("the work context", self.work_context.as_ref()),
            ("the episode", self.episode.as_ref().map(|episode| &episode.title)),
            ("the reason", self.revision.as_ref().and_then(|revision| revision.reason.as_ref())),
        ];
        for (field, text) in
            others.into_iter().chain(self.entities.iter().map(|name| ("an entity", Some(name))))
        {
            text.into_iter().for_each(|text| rules.bounded(field, text, TEXT_CHARACTERS, &NEVER));
        }
        rules.count("entities", self.entities.len(), ENTITIES);
        rules.count("sources", self.sources.len(), SOURCES);
        for source in &self.sources {
            if let Source::File(file) = source {
                let is_inside = std::path::Path::new(&file.path)
                    .components()
                    .all(|part| matches!(part, std::path::Component::Normal(_)));
                // The machine that sent it may be of another platform.
                let is_rooted = matches!(
                    file.path.as_bytes(),
                    [b'\\', ..] | [b'~', b'/', ..] | [_, b':', b'/' | b'\\', ..]
                );
                rules.require(
                    is_inside && !is_rooted,
                    "a source's path",
                    "must lead from the top of the project",
                );
                rules.bounded("a source's path", &file.path, PATH_CHARACTERS, &[]);
            }
        }
        rules.finish()
    }
}

/// Checks the private names that came with a payload, before they are kept.
pub fn check_names(names: &[PrivateName]) -> Result<(), Invalid> {
    let mut rules = Rules::default();
    rules.count("names", names.len(), NAMES);
    for (index, entry) in names.iter().enumerate().take(NAMES) {
        rules.text(&format!("names[{index}].name"), &entry.name, TITLE_CHARACTERS);
        if let Some(about) = entry.about.as_ref().filter(|about| !about.trim().is_empty()) {
            rules.text(&format!("names[{index}].about"), about, TEXT_CHARACTERS);
        }
    }
    rules.finish()
}

impl Delivery {
    /// Checks the payload's content, and that every source is a message of its packet.
    pub fn validate(&self) -> Result<(), Invalid> {
        let (payload, mut rules) = (&self.payload, Rules::default());
        rules.require(payload.redaction_version == PAYLOAD_VERSION, "redactionVersion", "must be 5");
        let ends = self.turns.first().zip(self.turns.last()).map(|(first, last)| (first.turn, last.turn));
        rules.require(
            ends == Some((payload.from_turn, payload.to_turn)),
            "fromTurn and toTurn",
            "must be the packet's",
        );
        rules.text("title", &payload.title, TITLE_CHARACTERS);
        rules.text("summary", &payload.summary, TEXT_CHARACTERS);
        rules.texts("decisions", &payload.decisions, LIST_ITEMS, TEXT_CHARACTERS);
        rules.texts("verification", &payload.verification, LIST_ITEMS, TEXT_CHARACTERS);
        if let Some(episode) = &payload.episode {
            rules.text("episode.title", &episode.title, TITLE_CHARACTERS);
        }

        rules.require(payload.names.is_none(), "names", "must be left out, since aliases are off");
        rules.require(
            self.replaces.is_none() || !payload.evidence.is_empty(),
            "evidence",
            "is empty, and an empty payload replaces nothing",
        );

        let reason = payload.empty_reason.as_deref().unwrap_or_default();
        if payload.evidence.is_empty() {
            rules.require(!reason.is_empty(), "emptyReason", "is required when evidence is empty");
            rules.require(payload.decisions.is_empty(), "decisions", "must be empty when evidence is");
        } else {
            rules.require(reason.is_empty(), "emptyReason", "must be left out when there is evidence");
        }
        if !reason.is_empty() {
            rules.text("emptyReason", reason, TEXT_CHARACTERS);
        }

        rules.count("evidence", payload.evidence.len(), LIST_ITEMS);
        let mut names = HashSet::new();
        for (index, item) in payload.evidence.iter().enumerate().take(LIST_ITEMS) {
            let field = |name: &str| format!("evidence[{index}].{name}");
            rules.require(names.insert(&item.item_ref), &field("itemRef"), "is used by an earlier item");
            let points_at_decisions =
                item.decision_refs.iter().all(|&decision| decision < payload.decisions.len());
            rules.require(
                points_at_decisions,
                &field("decisionRefs"),
                "must be indexes into decisions, from 0",
            );
            for (name, link) in [("supersedes", &item.supersedes), ("disputes", &item.disputes)] {
                let was_shown = link.as_ref().is_none_or(|id| self.related.contains(id));
                rules.require(was_shown, &field(name), "names no record that the packet showed");
            }
            rules.evidence(item, field);
            if self.document.is_none() {
                rules.sources(item, &self.messages, field);
            }
        }
        if let Some(document) = &self.document {
            rules.name("document.name", &document.name);
            let is_sound = document.support.len() == payload.evidence.len()
                && document.support.iter().all(|support| support.candidate || !support.passages.is_empty());
            rules.require(
                is_sound,
                "document.support",
                "must give each item passages, or make it a candidate",
            );
        }
        for index in 0..payload.decisions.len().min(LIST_ITEMS) {
            let is_supported = payload.evidence.iter().any(|item| item.decision_refs.contains(&index));
            rules.require(
                is_supported,
                &format!("decisions[{index}]"),
                "is in no evidence item's decisionRefs",
            );
        }
        rules.finish()
    }
}

#[derive(Default)]
pub(crate) struct Rules(Vec<Problem>);

impl Rules {
    fn evidence(&mut self, item: &Evidence, field: impl Fn(&str) -> String) {
        self.text(&field("title"), &item.title, TITLE_CHARACTERS);
        self.text(&field("statement"), &item.statement, TEXT_CHARACTERS);
        self.text(&field("itemRef"), &item.item_ref, TITLE_CHARACTERS);
        self.text(&field("workContext"), &item.work_context, TEXT_CHARACTERS);
        self.texts(
            &field("entities"),
            item.entities.as_deref().unwrap_or_default(),
            ENTITIES,
            TITLE_CHARACTERS,
        );
    }

    fn sources(&mut self, item: &Evidence, messages: &[MessageRef], field: impl Fn(&str) -> String) {
        self.require(!item.sources.is_empty(), &field("sources"), "needs at least one message");
        self.count(&field("sources"), item.sources.len(), SOURCES);
        for (index, source) in item.sources.iter().enumerate().take(SOURCES) {
            let field = field(&format!("sources[{index}]"));
            match messages.iter().find(|message| message.locator == source.locator) {
                None => self.require(false, &field, "has a locator that is not in the packet"),
                Some(message) => {
                    let agrees = (message.role, message.turn) == (source.role, source.turn);
                    self.require(agrees, &field, "must have the role and turn of its locator's message");
                }
            }
        }
        let cites_user = item.sources.iter().any(|source| source.role == Role::User);
        let claims_user =
            item.attribution == Some(Attribution::User) || item.confidence == Some(Confidence::Verified);
        self.require(
            cites_user || !claims_user,
            &field("sources"),
            "needs a user message to be the user's word or verified",
        );
    }

    pub(crate) fn require(&mut self, holds: bool, field: &str, message: &str) {
        if !holds {
            self.0.push(Problem::new(field, message));
        }
    }

    pub(crate) fn count(&mut self, field: &str, count: usize, limit: usize) {
        self.require(count <= limit, field, &format!("has more than {limit} items"));
    }

    pub(crate) fn name(&mut self, field: &str, name: &str) {
        self.bounded(field, name, TEXT_CHARACTERS, &NEVER);
    }

    fn texts(&mut self, field: &str, texts: &[String], items: usize, characters: usize) {
        self.count(field, texts.len(), items);
        for (index, text) in texts.iter().enumerate().take(items) {
            self.text(&format!("{field}[{index}]"), text, characters);
        }
    }

    fn text(&mut self, field: &str, text: &str, limit: usize) {
        self.bounded(field, text, limit, &[NEVER.as_slice(), &NOT_FROM_SESSIONS].concat());
    }

    fn bounded(&mut self, field: &str, text: &str, limit: usize, checks: &[Check]) {
        self.require(!text.trim().is_empty(), field, "is empty");
        if text.chars().nth(limit).is_some() {
            return self.require(false, field, &format!("is longer than {limit} characters"));
        }
        checks.iter().for_each(|(is_broken, message)| self.require(!is_broken(text), field, message));
    }

    pub(crate) fn finish(mut self) -> Result<(), Invalid> {
        self.0.truncate(REPORTED_PROBLEMS);
        if self.0.is_empty() { Ok(()) } else { Err(Invalid(self.0)) }
    }
}
