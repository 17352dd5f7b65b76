//! Parses the files whose content has changed, and links all of them again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use rusqlite::Connection;
use terret_base::database::{Query as _, json_column};
use terret_base::files::physical;

use crate::answer::{Built, Problem, Status};
use crate::link::{Links, Site, Source, link};
use crate::outline::{Format, Kind, Outline, UNKNOWN};
use crate::store::{self, Snapshot, Version};
use crate::survey::Found;
use crate::{Graph, GraphError, Result, read};

/// How many of its owners a symbol's name shows.
const OWNER_LIMIT: usize = 8;

/// A file's hash, and its outline unless the stored one still holds.
type Parsed = (String, Option<Outline>);

impl Graph<'_> {
    /// Builds the graph, or brings it up to date. `progress` is told the files done and the files in all.
    pub fn build(&mut self, progress: &dyn Fn(u64, u64)) -> Result<Built> {
        if physical(self.host.home()).starts_with(&self.root) {
            return Err(GraphError::NoProject(self.root.clone()));
        }
        let folder = self.root.to_str().ok_or_else(|| terret_base::Error::NotUnicode(self.root.clone()))?;
        let (files, warnings) = self.survey()?;
        let snapshot = Snapshot::of(self.connection.as_ref(), &self.root)?;
        let known = snapshot.as_ref().map(Snapshot::versions).transpose()?.unwrap_or_default();
        let (mut sources, mut versions, mut parsed) = (Vec::new(), Vec::new(), 0);
        for (file, (hash, outline)) in files.iter().zip(parse_changed(&files, &known, progress)) {
            parsed += usize::from(outline.is_some() && file.format.language().is_some());
            let outline = match (outline, &snapshot) {
                (None, Some(snapshot)) => stored_outline(snapshot, &file.path)?,
                (outline, _) => outline,
            };
            sources.push(Source {
                path: file.path.clone(),
                format: file.format,
                outline: outline.unwrap_or_default(),
            });
            versions.push(Version { stamp: file.stamp.clone(), hash });
        }
        drop(snapshot);
        let is_gone = |path: &&String| files.binary_search_by(|file| file.path.cmp(path)).is_err();
        let removed = known.keys().filter(is_gone).count();
        let links = link(&sources);

        let mut connection = store::open(self.base)?;
        let transaction = connection.transaction()?;
        for gone in store::folders(&transaction)?.iter().filter(|folder| !folder.exists()) {
            transaction.run("DELETE FROM graphs WHERE folder = ?", [gone.to_string_lossy()])?;
        }
        let id = transaction.value(
            "INSERT INTO graphs (folder, built_at, exclusions) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET built_at = ?2, exclusions = ?3 RETURNING id",
            (folder, self.host.now(), store::digest_of(&self.excluded)),
        )?;
        if write_files(&transaction, id, &sources, &versions)? {
            write_links(&transaction, id, &sources, &links)?;
        }
        transaction.commit()?;
        // A folder may have been excluded meanwhile.
        store::erase_excluded(self.base, self.host)?;
        self.connection = Some(connection);
        Ok(Built { parsed, removed, warnings, status: self.status()? })
    }

    /// What the graph holds, and how far the code has moved on.
    pub fn status(&self) -> Result<Status> {
        let mut status = Status { folder: self.root.to_string_lossy().into(), ..Status::default() };
        let Some(snapshot) = Snapshot::of(self.connection.as_ref(), &self.root)? else { return Ok(status) };
        let (connection, id) = (&snapshot.connection, [snapshot.id]);
        let sql = "SELECT path, problem FROM files WHERE graph = ? ORDER BY path";
        for (path, problem) in connection.all(sql, id, |row| <(String, Option<String>)>::try_from(row))? {
            if let Some(language) = Format::of(&path).and_then(Format::language) {
                *status.languages.entry(language).or_default() += 1;
                status.files += 1;
            }
            status.problems.extend(problem.map(|reason| Problem { path, reason }));
        }
        status.symbols =
            connection.value("SELECT count(*) FROM symbols WHERE graph = ? AND kind != 'file'", id)?;
        status.links = connection.value("SELECT count(*) FROM links WHERE graph = ?", id)?;
        status.changed_files = self.changed_files(&snapshot)?;
        Ok(Status { built: true, built_at: Some(snapshot.built_at), ..status })
    }
}

fn parse_changed(
    files: &[Found],
    known: &BTreeMap<String, Version>,
    progress: &dyn Fn(u64, u64),
) -> Vec<Parsed> {
    let parse = |file: &Found| -> Parsed {
        let (hash, content) = file.read();
        let has_changed = known.get(&file.path).is_none_or(|old| old.hash != hash);
        let outline = || content.map_or_else(Outline::skipped, |bytes| read::outline(file.format, &bytes));
        (hash, has_changed.then(outline))
    };
    let (next, (send, results), mut parsed) = (AtomicUsize::new(0), mpsc::channel(), BTreeMap::new());
    std::thread::scope(|scope| {
        for send in std::iter::repeat_n(send, std::thread::available_parallelism().map_or(1, usize::from)) {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let parse = &parse;
            scope.spawn(move || {
                turns
                    .take_while(|&at| at < files.len())
                    .try_for_each(|at| send.send((at, parse(&files[at]))).ok())
            });
        }
        for (at, result) in results {
            parsed.insert(at, result);
            progress(parsed.len() as u64, files.len() as u64);
        }
    });
    parsed.into_values().collect()
}

fn stored_outline(snapshot: &Snapshot, path: &str) -> terret_base::Result<Option<Outline>> {
    let sql = "SELECT outline FROM files WHERE graph = ? AND path = ?";
    snapshot.connection.first(sql, (snapshot.id, path), |row| json_column(row, 0))
}

/// Says whether any content differs from what was stored.
fn write_files(
    connection: &Connection,
    id: i64,
    sources: &[Source],
    versions: &[Version],
) -> terret_base::Result<bool> {
    let paths = serde_json::Value::from_iter(sources.iter().map(|source| source.path.as_str()));
    let sql = "DELETE FROM files WHERE graph = ? AND path NOT IN (SELECT value FROM json_each(?))";
    let mut has_changed = connection.run(sql, (id, paths))? > 0;
    for (Source { path, outline, .. }, Version { stamp, hash }) in sources.iter().zip(versions) {
        let sql = "UPDATE files SET stamp = ? WHERE graph = ? AND path = ? AND hash = ?";
        if connection.run(sql, (stamp, id, path, hash))? == 0 {
            let row = (id, path, stamp, hash, &outline.problem, serde_json::to_string(outline)?);
            connection.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", row)?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}

fn write_links(
    connection: &Connection,
    id: i64,
    sources: &[Source],
    links: &Links,
) -> terret_base::Result<()> {
    connection.run("DELETE FROM symbols WHERE graph = ?", [id])?;
    connection.run("DELETE FROM links WHERE graph = ?", [id])?;
    let (mut first_numbers, mut number) = (Vec::new(), 0);
    for source in sources {
        first_numbers.push(number);
        for (index, definition) in source.outline.definitions.iter().enumerate() {
            let name = if definition.kind == Kind::File {
                source.path.clone()
            } else {
                full_name(&source.outline, index)
            };
            let row = (
                id,
                number,
                name,
                definition.kind.as_str(),
                &source.path,
                definition.lines.0,
                definition.lines.1,
            );
            connection.run("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
            number += 1;
        }
    }
    let number = |site: &Site| first_numbers[site.file] + site.index;
    for ((from, to), evidence) in &links.0 {
        let row = (id, number(from), number(to), evidence.line, !evidence.is_guess);
        connection.run("INSERT INTO links VALUES (?, ?, ?, ?, ?)", row)?;
    }
    Ok(())
}

fn full_name(outline: &Outline, mut index: usize) -> String {
    let mut names = Vec::new();
    while index != 0 && names.len() <= OWNER_LIMIT {
        let definition = &outline.definitions[index];
        names.push(definition.name.as_str());
        names.extend(definition.owner.last().map(String::as_str).filter(|owner| *owner != UNKNOWN));
        index = definition.parent;
    }
    names.reverse();
    names.join(".")
}
