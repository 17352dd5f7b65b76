//! The cases for an adapter that wires terret in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::scratch::{self, PLATFORMS, Scratch};
use super::{Halt, Verdict, awkward, fail};
use crate::edit::{Change, Traces};
use crate::{Edit, Harness, HookCommand, Wiring};

/// More than any format has awkward texts. The first round has no files at all.
const ROUNDS: usize = 10;

/// A home in which the edits are carried out.
struct Bench<'a> {
    harness: &'a dyn Harness,
    scratch: Scratch,
    traces: BTreeMap<PathBuf, Traces>,
    created: BTreeSet<PathBuf>,
}

fn wiring(name: &str) -> Wiring {
    let args = vec!["mcp".to_owned(), "--base".to_owned(), format!("/bases/it's \"{name}\" \\ é")];
    Wiring {
        name: name.to_owned(),
        program: "/my tools/terret".to_owned(),
        signature: args.clone(),
        args,
        guidance: format!("Ask {name} first."),
        skill_name: format!("{name}-recall"),
        skill: format!("---\nname: {name}-recall\ndescription: Recalls.\n---\nAsk {name}.\n"),
        ..Wiring::default()
    }
}

/// Runs a case on each platform, with no files and with each awkward text in every file.
fn on_each_bench(harness: &dyn Harness, case: impl Fn(&mut Bench) -> Verdict) -> Verdict {
    for (platform, round) in
        PLATFORMS.into_iter().flat_map(|platform| (0..ROUNDS).map(move |round| (platform, round)))
    {
        let scratch = Scratch::new(platform)?;
        let mut bench = Bench { harness, scratch, traces: BTreeMap::new(), created: BTreeSet::new() };
        for edit in bench.edits(&wiring("terret"))? {
            let texts = awkward::texts_for(&edit.change);
            let text = round.checked_sub(1).and_then(|round| texts.get(round.checked_rem(texts.len())?));
            text.map(|text| scratch::write(&edit.path, text)).transpose()?;
        }
        if let Err(Halt::Fail(why)) = case(&mut bench) {
            return fail(format!("on {platform:?}, {why}"));
        }
    }
    Ok(())
}

pub(super) fn install_twice(harness: &dyn Harness) -> Verdict {
    on_each_bench(harness, |bench| {
        bench.install(&wiring("terret"))?;
        let once = bench.scratch.tree()?;
        bench.install(&wiring("terret"))?;
        bench
            .scratch
            .changed_since(&once)?
            .map_or(Ok(()), |file| fail(format!("a second install changed `{file}`")))
    })
}

pub(super) fn uninstall(harness: &dyn Harness) -> Verdict {
    on_each_bench(harness, |bench| {
        let before = bench.scratch.tree()?;
        let edits = bench.install(&wiring("terret"))?;
        bench.uninstall(&edits)?;
        bench
            .scratch
            .changed_since(&before)?
            .map_or(Ok(()), |file| fail(format!("`{file}` is not as it was")))
    })
}

pub(super) fn two_bases(harness: &dyn Harness) -> Verdict {
    on_each_bench(harness, |bench| {
        let first = bench.install(&wiring("terret"))?;
        let second = bench.install(&wiring("terret-work"))?;
        let is_shared = |a: &&Edit| {
            second
                .iter()
                .any(|b| a.path == b.path && a.change.slot() == b.change.slot() && a.change != b.change)
        };
        if let Some(edit) = first.iter().find(is_shared) {
            return fail(format!(
                "two bases take one place in `{}`",
                bench.scratch.relative(&edit.path).display()
            ));
        }
        bench.uninstall(&first.into_iter().filter(|edit| !second.contains(edit)).collect::<Vec<_>>())?;
        let left = bench.scratch.tree()?;
        bench.install(&wiring("terret-work"))?;
        let changed = bench.scratch.changed_since(&left)?;
        changed.map_or(Ok(()), |file| fail(format!("taking one base out of `{file}` harmed the other")))
    })
}

impl Bench<'_> {
    /// The user's edits, a project's, and the hooks.
    fn edits(&self, wiring: &Wiring) -> Verdict<Vec<Edit>> {
        let (host, before) = (&self.scratch.host, self.scratch.tree()?);
        let installation = self.harness.locate(host);
        let mut edits = Vec::new();
        if let Some(config) = self.harness.config() {
            edits.extend(config.edits(host, &installation, wiring));
            edits.extend(config.project_edits(&host.home().join("project"), &installation, wiring));
        }
        let command = HookCommand {
            name: wiring.name.clone(),
            program: wiring.program.clone(),
            harness: self.harness.id().to_owned(),
            base: wiring.signature[2].clone(),
            workspaces: vec!["/my $work".to_owned()],
        };
        edits.extend(
            self.harness.hooks().into_iter().flat_map(|hooks| hooks.edits(host, &installation, &command)),
        );
        let is_outside =
            |edit: &&Edit| !edit.path.starts_with(host.home()) || edit.path.iter().any(|part| part == "..");
        if let Some(file) = self.scratch.changed_since(&before)? {
            return fail(format!("describing the edits changed `{file}`"));
        } else if let Some(edit) = edits.iter().find(is_outside) {
            return fail(format!("`{}` lies outside the user's home", edit.path.display()));
        } else if edits.is_empty() {
            return fail("there is no edit");
        }
        Ok(edits)
    }

    fn install(&mut self, wiring: &Wiring) -> Verdict<Vec<Edit>> {
        let edits = self.edits(wiring)?;
        for edit in &edits {
            if !edit.path.exists() {
                self.created.insert(edit.path.clone());
            }
            let text = self.rewrite(edit, Change::apply)?;
            let is_hook = matches!(edit.change, Change::Hooks(_) | Change::Script { .. });
            if is_hook && !edit.change.own_lines(&text).is_ok_and(|lines| lines.contains(&wiring.program)) {
                return fail(format!(
                    "no hook in `{}` runs the command",
                    self.scratch.relative(&edit.path).display()
                ));
            }
            let starts_server = |entry: &crate::edit::Entry| {
                let occupant = entry.occupant(&text).ok().flatten();
                occupant.is_some_and(|(value, is_own)| is_own && value.to_string().contains(&wiring.program))
            };
            if matches!(&edit.change, Change::Entry(entry) if !starts_server(entry)) {
                let file = self.scratch.relative(&edit.path).display();
                return fail(format!(
                    "the entry in `{file}` lacks the program, or a list with its arguments"
                ));
            }
        }
        Ok(edits)
    }

    fn uninstall(&mut self, edits: &[Edit]) -> Verdict {
        for edit in edits {
            if self.rewrite(edit, Change::remove)?.is_empty() && self.created.remove(&edit.path) {
                fs_err::remove_file(&edit.path)?;
            }
        }
        Ok(())
    }

    fn rewrite(
        &mut self,
        edit: &Edit,
        action: fn(&Change, &str, &mut Traces) -> Result<String, crate::edit::EditError>,
    ) -> Verdict<String> {
        let old = std::fs::read_to_string(&edit.path).unwrap_or_default();
        let new = action(&edit.change, &old, self.traces.entry(edit.path.clone()).or_default());
        let new =
            new.or_else(|cause| fail(format!("`{}`, {cause}", self.scratch.relative(&edit.path).display())))?;
        scratch::write(&edit.path, &new)?;
        Ok(new)
    }
}
