//! Joins the outlines of a checkout: which definition does each reference mean?
//!
//! No types are inferred. A link is certain where scopes, imports and stated types lead to one definition.

mod guesses;
mod modules;
mod names;

use std::collections::BTreeMap;

use self::guesses::Guesses;
use self::names::{Meaning, Names};
use crate::outline::{Format, Kind, Outline};

pub(crate) struct Source {
    /// From the top of the checkout, with `/` between the parts.
    pub(crate) path: String,
    pub(crate) format: Format,
    pub(crate) outline: Outline,
}

/// A definition, by its place among the sources and in its outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub(crate) file: usize,
    pub(crate) index: usize,
}

/// The best evidence that one definition refers to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Evidence {
    pub(crate) is_guess: bool,
    pub(crate) line: usize,
}

#[derive(Default)]
pub(crate) struct Links(pub(crate) BTreeMap<(Site, Site), Evidence>);

impl Links {
    fn add(&mut self, from: Site, targets: &[Site], line: usize, is_guess: bool) {
        let others = || targets.iter().filter(|target| **target != from);
        let evidence = Evidence { is_guess: is_guess || others().count() > 1, line };
        for &target in others() {
            self.0.entry((from, target)).and_modify(|best| *best = evidence.min(*best)).or_insert(evidence);
        }
    }
}

fn symbols(meanings: &[Meaning]) -> Vec<Site> {
    meanings
        .iter()
        .filter_map(|meaning| if let Meaning::Symbol(site) = meaning { Some(*site) } else { None })
        .collect()
}

pub(crate) fn link(sources: &[Source]) -> Links {
    let (mut names, mut links) = (Names::new(sources), Links::default());
    for (file, source) in sources.iter().enumerate() {
        for (index, definition) in source.outline.definitions.iter().enumerate() {
            let site = Site { file, index };
            let parent = Site { file, index: definition.parent };
            let owners =
                match names.follow(parent, &definition.owner).get(definition.owner.len().saturating_sub(1)) {
                    Some(meanings) => symbols(meanings),
                    None => Vec::from_iter(names.definition(parent).kind.has_methods().then_some(parent)),
                };
            links.add(site, &owners, definition.lines.0, false);
            owners
                .iter()
                .filter(|_| !definition.owner.is_empty())
                .for_each(|&owner| names.add_member(owner, site));
        }
    }
    let mut doubts = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        for reference in &source.outline.references {
            let from = Site { file, index: reference.from };
            let steps = names.follow(from, &reference.path);
            steps.iter().for_each(|meanings| links.add(from, &symbols(meanings), reference.line, false));

            let is_found = steps.len() == reference.path.len();
            // Any type may stand behind an interface.
            let owners = steps.iter().rev().nth(1).map(|owners| symbols(owners)).unwrap_or_default();
            let is_open = owners.iter().any(|&owner| names.definition(owner).kind == Kind::Interface);
            let kind = match (reference.may_be_method, is_found) {
                (true, _) if !is_found || is_open => Kind::Method,
                // A macro is in reach without an import.
                (false, false) if reference.path.len() == 1 => Kind::Macro,
                _ => continue,
            };
            doubts.extend(reference.path.last().map(|name| (from, reference.line, kind, name)));
        }
    }
    let guesses = Guesses::new(sources, &links);
    for (from, line, kind, name) in doubts {
        links.add(from, &guesses.about(from.file, kind, name), line, true);
    }
    links
}
