//! Replaces names with aliases.
//!
//! The writer of a payload says what is private, and marks each mention. A name that it writes out
//! nevertheless, or that the dictionary knows from earlier, is replaced too.

use std::collections::BTreeSet;
use std::ops::Range;

use terret_model::{Invalid, NameKind, Payload, PrivateName, Problem};

use crate::Entry;
use crate::spelling::{aliases_in, new_alias, occurrences};

/// The kind of an entry that stands for a spelling, where it is not known which thing was meant.
const SPELLING: &str = "spelling";
const PROJECT: &str = "project";
const MARK: &str = "{{name:";

/// These stay as they are, even if a model lists them as private systems.
const WELL_KNOWN: &str = "android ansible aws azure bash c++ clickhouse cloudflare datadog django docker dynamodb \
    elasticsearch figma firebase gcp git github gitlab grafana graphql grpc ios java javascript jenkins jira kafka kotlin \
    kubernetes linux macos mariadb mongodb mysql nginx node.js npm postgres postgresql prometheus python rabbitmq react redis \
    rust s3 salesforce sentry slack snowflake sqlite stripe terraform typescript ubuntu vercel windows";

/// One project's names, with those that one payload or note adds.
#[derive(Debug, Clone)]
pub struct Veil {
    pub(crate) project: String,
    entries: Vec<Entry>,
    /// Indexes into `entries`.
    used: BTreeSet<usize>,
}

impl Veil {
    pub(crate) fn new(project: &str, entries: Vec<Entry>) -> Self {
        Self { project: project.to_owned(), entries, used: BTreeSet::new() }
    }

    pub(crate) fn used(&self) -> impl Iterator<Item = &Entry> {
        self.used.iter().map(|&index| &self.entries[index])
    }

    /// The known things that this text may speak of.
    pub fn known_in(&self, text: &str) -> Vec<Entry> {
        let text = text.to_lowercase();
        let things = self.entries.iter().filter(|entry| ![SPELLING, PROJECT].contains(&entry.kind.as_str()));
        things
            .filter(|entry| spellings(entry).any(|name| text.contains(&name.to_lowercase())))
            .cloned()
            .collect()
    }

    /// Replaces the payload's names, and takes its list of them out.
    pub fn hide_payload(&mut self, payload: &mut Payload) -> Result<(), Invalid> {
        let names = payload.names.take().unwrap_or_default();
        terret_model::check_names(&names)?;
        let listed: Vec<Option<usize>> = names.iter().map(|name| self.entry_for(name)).collect();
        for text in payload.texts_mut() {
            for (position, (name, index)) in names.iter().zip(&listed).enumerate() {
                let shown = index.map_or(name.name.trim(), |index| &self.entries[index].alias);
                *text = text.replace(&format!("{MARK}{position}}}}}"), shown);
            }
            if text.contains(MARK) {
                return Err(Problem::new(
                    "payload",
                    "has a {{name:N}} whose N is no index into names, from 0",
                )
                .into());
            }
            self.hide_among(text, &listed);
        }
        self.used.extend(listed.into_iter().flatten());
        Ok(())
    }

    /// Replaces the names that are known already.
    pub fn hide(&mut self, text: &mut String) {
        self.hide_among(text, &[]);
    }

    /// The alias of the project's own label, which is often a customer's name.
    pub fn hide_label(&mut self, label: &str) -> String {
        let index = self.find_or_add(PROJECT, label, "");
        self.used.insert(index);
        self.entries[index].alias.clone()
    }

    /// `None` for a name that is no secret. A shared name alone never makes two things one.
    fn entry_for(&mut self, listed: &PrivateName) -> Option<usize> {
        let name = listed.name.trim();
        if listed.kind == NameKind::System
            && WELL_KNOWN.split(' ').any(|known| known.eq_ignore_ascii_case(name))
        {
            return None;
        }
        let kind = listed.kind.as_str();
        let named = |entry: &Entry| listed.same_as.as_ref() == Some(&entry.alias) && entry.kind == kind;
        let index = self.entries.iter().position(named);
        if index.is_some_and(|index| !spellings(&self.entries[index]).any(|known| is_same(known, name))) {
            // A nickname must not get through where it is written out.
            self.find_or_add(SPELLING, name, "");
        }
        Some(index.unwrap_or_else(|| {
            self.find_or_add(kind, name, listed.about.as_deref().unwrap_or_default().trim())
        }))
    }

    fn find_or_add(&mut self, kind: &str, name: &str, about: &str) -> usize {
        let is_it =
            |entry: &Entry| entry.kind == kind && is_same(&entry.name, name) && is_same(&entry.about, about);
        self.entries.iter().position(is_it).unwrap_or_else(|| {
            self.entries.push(Entry {
                alias: new_alias(kind),
                name: name.into(),
                kind: kind.into(),
                about: about.into(),
            });
            self.entries.len() - 1
        })
    }

    fn hide_among(&mut self, text: &mut String, listed: &[Option<usize>]) {
        let mut found: Vec<(Range<usize>, String)> = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.kind != PROJECT) {
            for name in spellings(entry) {
                let is_person =
                    entry.kind == NameKind::Person.as_str() || entry.about == NameKind::Person.as_str();
                found.extend(occurrences(text, name, is_person).into_iter().map(|at| (at, name.to_owned())));
            }
        }
        found.sort_by_key(|(at, _)| std::cmp::Reverse(at.len()));
        let (mut taken, mut chosen) = (aliases_in(text), Vec::new());
        for (at, name) in found {
            if taken.iter().all(|other| at.end <= other.start || other.end <= at.start) {
                taken.push(at.clone());
                chosen.push((at, name));
            }
        }
        chosen.sort_by_key(|(at, _)| std::cmp::Reverse(at.start));
        for (at, name) in chosen {
            let index = self.meant_by(&name, listed);
            self.used.insert(index);
            text.replace_range(at, &self.entries[index].alias);
        }
    }

    /// The one listed thing of this name, or else an entry for the bare spelling.
    fn meant_by(&mut self, name: &str, listed: &[Option<usize>]) -> usize {
        let has_name = |index: &usize| spellings(&self.entries[*index]).any(|known| is_same(known, name));
        let mut bearers =
            listed.iter().flatten().copied().filter(has_name).collect::<BTreeSet<_>>().into_iter();
        if let (Some(only), None) = (bearers.next(), bearers.next()) {
            return only;
        }
        let is_person = (0..self.entries.len())
            .filter(has_name)
            .any(|at| self.entries[at].kind == NameKind::Person.as_str());
        self.find_or_add(SPELLING, name, if is_person { NameKind::Person.as_str() } else { "" })
    }
}

/// A person also goes by each part of their name.
fn spellings(entry: &Entry) -> impl Iterator<Item = &str> {
    let is_person = entry.kind == NameKind::Person.as_str();
    let is_part =
        move |part: &&str| is_person && part.chars().count() > 2 && part.starts_with(char::is_uppercase);
    std::iter::once(entry.name.as_str()).chain(entry.name.split(' ').filter(is_part))
}

fn is_same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
