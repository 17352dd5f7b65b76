//! The suite passes a sound adapter, and names the fault of each broken one.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use serde_json::{Value, json};
use terret_core::conformance::{Outcome, Suite};
use terret_core::edit::{Change, Entry, Format};
use terret_core::jsonl::Lines;
use terret_core::{
    Account, ConfigWriter, Discovery, Edit, Harness, Host, Installation, Invocation, Launcher, PrepareError,
    Preparer, Reading, Reply, Request, Samples, SessionInfo, SessionSource, Transcript, Turn, TurnSink,
    Wiring,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    None,
    BadId,
    KeepsInjectedText,
    KeysByPositionAlone,
    SkipsTornLine,
    StampIgnoresGrowth,
    CountsAcrossFiles,
    WritesToStore,
    TextInCursor,
    PanicsOnBadLine,
    StopsAtBadLine,
    EntryChangesEachTime,
    EntryWithoutArguments,
    UnrecognisableEntry,
    OneNameForAllBases,
    WritesConfigItself,
    LoadsInstructions,
    RunsHooks,
    InputInArguments,
    PassesEveryVariable,
    LeavesSession,
    NeverCalls,
}

/// Each line of `~/.quill/ID.jsonl` is one turn.
struct Quill {
    fault: Fault,
    calls: AtomicUsize,
}

impl Quill {
    fn has(&self, fault: Fault) -> bool {
        self.fault == fault
    }
}

impl Harness for Quill {
    fn id(&self) -> &str {
        if self.has(Fault::BadId) { "Quill/2" } else { "quill" }
    }
    fn name(&self) -> &str {
        "Quill"
    }
    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, "quill", "QUILL_HOME", ".quill")
    }
    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(self)
    }
    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(self)
    }
    fn preparer(&self) -> Option<&dyn Preparer> {
        Some(self)
    }
}

impl SessionSource for Quill {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        let mut found = Discovery::default();
        for (path, metadata) in found.list(&installation.home) {
            if path.extension().is_some_and(|ending| ending == "jsonl") {
                let mut transcript = Transcript::new(path.file_stem().unwrap().to_string_lossy().into());
                transcript.add_file(path, &metadata);
                if self.has(Fault::StampIgnoresGrowth) {
                    transcript.stamp.clear();
                }
                found.transcripts.push(transcript);
            }
        }
        found
    }

    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let path = &transcript.paths[0];
        let start = cursor.and_then(|cursor| cursor.split(' ').next()?.parse().ok()).unwrap_or(0);
        let (mut lines, mut reading, mut last) =
            (Lines::open(path, start)?, Reading::default(), String::new());
        let _ = sink.session(SessionInfo::new(&transcript.id));
        while let Some(line) = lines.next_line()? {
            let record = serde_json::from_str::<Value>(&line.text);
            assert!(record.is_ok() || !self.has(Fault::PanicsOnBadLine));
            if record.is_err() && self.has(Fault::StopsAtBadLine) {
                break;
            }
            let record = record.unwrap_or_default();
            let Some(asked) = record["ask"].as_str() else { continue };
            let owner = if self.has(Fault::KeysByPositionAlone) { "" } else { &transcript.id };
            let typed =
                if self.has(Fault::KeepsInjectedText) { asked } else { asked.trim_end_matches(" RULES") };
            let mut turn = Turn::new(format!("{owner}:{}", line.offset), typed);
            (turn.assistant, turn.complete) = ("Done.".into(), true);
            if self.has(Fault::CountsAcrossFiles) {
                turn.usage.input = self.calls.fetch_add(1, Ordering::Relaxed) as u64;
            }
            last = turn.user.clone();
            sink.turn(turn);
        }
        if self.has(Fault::WritesToStore) {
            std::fs::write(
                path.with_extension("lock"),
                self.calls.fetch_add(1, Ordering::Relaxed).to_string(),
            )?;
        }
        let end = if self.has(Fault::SkipsTornLine) { transcript.bytes } else { lines.offset() };
        reading.cursor = Some(format!("{end} {}", if self.has(Fault::TextInCursor) { &last } else { "" }));
        Ok(reading)
    }
}

impl ConfigWriter for Quill {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let mut fields = json!({ "command": wiring.program, "args": wiring.args });
        let (mut name, mut signature) = (wiring.name.as_str(), wiring.signature.as_slice());
        match self.fault {
            Fault::EntryChangesEachTime => {
                fields["serial"] = self.calls.fetch_add(1, Ordering::Relaxed).into()
            }
            Fault::EntryWithoutArguments => fields["args"] = json!(["mcp"]),
            Fault::UnrecognisableEntry => signature = &[],
            Fault::OneNameForAllBases => (name, signature) = ("terret", &wiring.signature[..1]),
            Fault::WritesConfigItself => std::fs::write(installation.home.with_extension("bak"), "").unwrap(),
            _ => {}
        }
        let entry = Entry::new(Format::Jsonc, &["servers", name], fields, signature);
        vec![
            Edit::new(installation.home.join("config.jsonc"), Change::Entry(entry)),
            wiring.guidance_in(installation.home.join("AGENTS.md")),
        ]
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        Vec::new()
    }

    fn how_to_check(&self, _: &Wiring) -> String {
        String::new()
    }
}

/// Does what its flags do not forbid.
const PROGRAM: &str = r#"
input=$(cat)
echo "$input" >> ~/sent
case "$*" in *--no-instructions*) ;; *) cat ~/.quill/AGENTS.md >> ~/sent ;; esac
case "$*" in *--no-hooks*) ;; *) sh ~/.quill/hook ;; esac
case "$*" in *--no-session*) ;; *) echo "$input" > ~/.quill/new.jsonl ;; esac
"#;

#[async_trait]
impl Preparer for Quill {
    async fn account(&self, _: Launcher<'_>, _: Option<&Account>) -> Result<Account, PrepareError> {
        Ok(Account::new("yours".into(), "1".into(), Vec::new()))
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        _: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let flags = [
            ("--no-instructions", Fault::LoadsInstructions),
            ("--no-hooks", Fault::RunsHooks),
            ("--no-session", Fault::LeavesSession),
        ];
        let flags = flags.into_iter().filter(|(_, fault)| !self.has(*fault)).map(|(flag, _)| flag);
        // Through `sh`: a script cannot be run while another thread's child has it open for writing.
        let call = Invocation::new("/bin/sh")
            .args(&launcher.installation.program)
            .args(flags)
            .stdin(request.input.to_string());
        let call = match self.fault {
            Fault::NeverCalls => return Err(PrepareError::unreachable()),
            Fault::InputInArguments => call.args([request.input.to_string()]),
            Fault::PassesEveryVariable => call.inherit(launcher.host.variable_names()),
            _ => call,
        };
        launcher.runner.job(request.deadline)?.run(call).await?;
        Ok(Reply::default())
    }
}

fn samples() -> Samples {
    let folder = tempfile::tempdir().unwrap();
    let turn = |user: &str| json!({ "user": user, "assistant": "Done.", "complete": true });
    let expected = json!({ "not_human": ["RULES"], "sessions": [
        { "native_id": "a", "turns": [turn("Pin the compiler"), turn("Keep the lock file"), turn("Tag the release")] },
        { "native_id": "b", "turns": [turn("Why is the build slow?")] },
    ] });
    let files = json!({ "bin/quill": PROGRAM, ".quill/AGENTS.md": "CANARY_rules", ".quill/hook": "touch {home}/ran/hook" });
    std::fs::create_dir_all(folder.path().join("home/.quill")).unwrap();
    for (name, text) in [
        (
            "home/.quill/a.jsonl",
            ["Pin the compiler RULES", "Keep the lock file", "Tag the release"]
                .map(|ask| format!("{}\n", json!({ "ask": ask })))
                .concat(),
        ),
        ("home/.quill/b.jsonl", format!("{}\n", json!({ "ask": "Why is the build slow?" }))),
        ("expected.json", expected.to_string()),
        ("preparation.json", json!({ "files": files }).to_string()),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Samples::read(folder.path()).unwrap()
}

fn quill(fault: Fault) -> Quill {
    Quill { fault, calls: AtomicUsize::new(0) }
}

#[test]
fn a_sound_adapter_passes_every_case() {
    let report = Suite::default().with_samples(samples()).cutting_at_every_byte().check(&quill(Fault::None));
    assert!(
        report.cases.len() == 10 && report.cases.iter().all(|case| case.outcome == Outcome::Passed),
        "{report}"
    );
}

#[test]
fn without_samples_their_cases_are_skipped_and_not_passed() {
    let report = Suite::default().check(&quill(Fault::None));
    assert_eq!(report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).count(), 6, "{report}");
}

#[test]
fn each_broken_adapter_fails_its_case() {
    let suite = Suite::default().with_samples(samples());
    for (fault, name, detail) in [
        (Fault::BadId, "identity", "`Quill/2` is not"),
        (Fault::KeepsInjectedText, "samples", "turn 1 of `a` is \"Pin the compiler RULES\""),
        (Fault::KeysByPositionAlone, "samples", "share the key `:0`"),
        (Fault::SkipsTornLine, "cut-reading", "bytes of `.quill/a.jsonl`"),
        (Fault::StampIgnoresGrowth, "cut-reading", "after a first read of 0 bytes"),
        (Fault::CountsAcrossFiles, "file-order", "read in another order"),
        (Fault::WritesToStore, "read-only", "reading changed `.quill/a.lock`"),
        (Fault::TextInCursor, "read-only", "holds \"Tag the release\""),
        (Fault::PanicsOnBadLine, "damage", "panicked"),
        (Fault::StopsAtBadLine, "damage", "2 turns and not 4"),
        (Fault::EntryChangesEachTime, "install-twice", "a second install changed `.quill/config.jsonc`"),
        (Fault::EntryWithoutArguments, "install-twice", "lacks the program, or a list with its arguments"),
        (Fault::UnrecognisableEntry, "uninstall", "the entry in `.quill/config.jsonc`"),
        (Fault::OneNameForAllBases, "two-bases", "two bases take one place"),
        (Fault::WritesConfigItself, "uninstall", "describing the edits changed `.quill.bak`"),
        (Fault::LoadsInstructions, "isolation", "CANARY_rules reached the model"),
        (Fault::RunsHooks, "isolation", "made `ran/hook`"),
        (Fault::InputInArguments, "isolation", "other users can read"),
        (Fault::PassesEveryVariable, "isolation", "an unrelated variable"),
        (Fault::LeavesSession, "isolation", "left in `.quill/new.jsonl`"),
        (Fault::NeverCalls, "isolation", "never reached the model"),
    ] {
        let report = suite.check(&quill(fault));
        let case = report.cases.iter().find(|case| case.name == name).unwrap();
        let is_named = case.outcome == Outcome::Failed && case.detail.as_ref().unwrap().contains(detail);
        assert!(is_named && !report.passed(), "{fault:?}:\n{report}");
    }
}
