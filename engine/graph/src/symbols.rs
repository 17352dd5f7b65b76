//! Reads symbols and their neighbours, and finds the symbols that a name means.

use rusqlite::Row;
use terret_base::database::Query as _;
use terret_base::files::physical;
use terret_history::is_same_file;

use crate::answer::{Neighbour, Symbol};
use crate::outline::{Format, Kind};
use crate::store::Snapshot;
use crate::{Graph, GraphError, Result};

pub(crate) const NAME_LIMIT: usize = 4_000;

const COLUMNS: &str = "id, name, kind, path, symbols.line, end_line";

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Uses,
    UsedBy,
}

fn read_symbol(row: &Row) -> rusqlite::Result<Symbol> {
    let (name, kind, path): (String, String, String) = (row.get(1)?, row.get(2)?, row.get(3)?);
    let line = row.get(4)?;
    let id = if kind == Kind::File.as_str() { path.clone() } else { format!("{path}:{line}:{name}") };
    Ok(Symbol { number: row.get(0)?, id, name, kind, path, line, end_line: row.get(5)? })
}

impl Symbol {
    pub(crate) fn is_file(&self) -> bool {
        self.kind == Kind::File.as_str()
    }

    pub(crate) fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl Snapshot<'_> {
    /// The symbols that meet a condition on `?2`, in the order of their files and lines.
    fn symbols(&self, condition: &str, value: &str) -> Result<Vec<Symbol>> {
        let sql = format!("SELECT {COLUMNS} FROM symbols WHERE graph = ?1 AND {condition} ORDER BY id");
        Ok(self.connection.all(&sql, (self.id, value), read_symbol)?)
    }

    /// Those whose name holds this text, in any letter case: the shortest first.
    pub(crate) fn similar(&self, text: &str) -> Result<Vec<Symbol>> {
        let mut found = self.symbols("instr(lower(name), lower(?2))", &dotted(text))?;
        found.sort_by_key(|symbol| (symbol.is_file(), symbol.name.len()));
        Ok(found)
    }

    /// All that a file defines, or the members of another symbol.
    pub(crate) fn members(&self, owner: &Symbol) -> Result<Vec<Symbol>> {
        if owner.is_file() {
            return self.symbols("path = ?2 AND kind != 'file'", &owner.path);
        }
        let mut members =
            self.symbols("kind != 'file' AND instr(name, ?2) = 1", &format!("{}.", owner.name))?;
        // A method in another file is linked to its own type, and not to that type's namesakes.
        let users = self.neighbours(owner, Direction::UsedBy)?;
        members.retain(|member| {
            (member.path == owner.path && (owner.line..=owner.end_line).contains(&member.line))
                || users
                    .iter()
                    .any(|user| user.symbol.number == member.number && user.reference_line == member.line)
        });
        Ok(members)
    }

    /// The certain ones first.
    pub(crate) fn neighbours(&self, symbol: &Symbol, direction: Direction) -> Result<Vec<Neighbour>> {
        let (own, other) = match direction {
            Direction::Uses => ("source", "target"),
            Direction::UsedBy => ("target", "source"),
        };
        let sql = format!(
            "SELECT {COLUMNS}, links.line, certain FROM links CROSS JOIN symbols ON symbols.graph = ?1 AND id = {other}
             WHERE links.graph = ?1 AND {own} = ?2 ORDER BY certain DESC, id"
        );
        Ok(self.connection.all(&sql, (self.id, symbol.number), |row| {
            Ok(Neighbour { symbol: read_symbol(row)?, reference_line: row.get(6)?, certain: row.get(7)? })
        })?)
    }
}

fn dotted(name: &str) -> String {
    name.trim().trim_end_matches("()").trim_end_matches('!').replace("::", ".")
}

impl Graph<'_> {
    /// The symbols that `NAME`, `FILE`, `FILE:NAME`, `FILE:LINE` or `FILE:LINE:NAME` means.
    pub(crate) fn named(&self, snapshot: &Snapshot, text: &str) -> Result<Vec<Symbol>> {
        let text = text.trim();
        if !(1..=NAME_LIMIT).contains(&text.chars().count()) {
            return Err(GraphError::Name);
        }
        let is_named = |symbol: &Symbol, name: &str| {
            !symbol.is_file()
                && symbol.name.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let ends = text.match_indices(':').map(|(at, _)| at).chain([text.len()]);
        let (file, rest) =
            text.split_at(ends.into_iter().find(|&end| Format::of(&text[..end]).is_some()).unwrap_or(0));
        let mut found = self.in_files(snapshot, file)?;
        if found.is_empty() {
            let name = dotted(text);
            found = snapshot.symbols("instr(name, ?2)", &name)?;
            found.retain(|symbol| is_named(symbol, &name));
            return Ok(found);
        }
        let rest = rest.trim_start_matches(':');
        let (first, after) = rest.split_once(':').unwrap_or((rest, ""));
        let (line, name) =
            first.parse::<usize>().map_or((None, dotted(rest)), |line| (Some(line), dotted(after)));
        match line {
            None if name.is_empty() => found.retain(Symbol::is_file),
            _ => found.retain(|symbol| name.is_empty() || is_named(symbol, &name)),
        }
        if let Some(line) = line {
            found.retain(|symbol| (symbol.line..=symbol.end_line).contains(&line));
            // The innermost in each file.
            found.reverse();
            found.dedup_by(|outer, inner| outer.path == inner.path);
            found.reverse();
        }
        Ok(found)
    }

    /// The symbols of the file at this path from the top or from here, or else of all whose path ends so.
    fn in_files(&self, snapshot: &Snapshot, file: &str) -> Result<Vec<Symbol>> {
        let Some(name) = file.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut found = snapshot.symbols("instr(path, ?2)", name)?;
        let from_here = physical(&self.folder.join(file));
        let exact = [file.as_ref()].into_iter().chain(from_here.strip_prefix(&self.root)).find_map(
            |wanted: &std::path::Path| {
                found
                    .iter()
                    .find(|symbol| wanted == std::path::Path::new(&symbol.path))
                    .map(|symbol| symbol.path.clone())
            },
        );
        found.retain(|symbol| {
            exact.as_ref().map_or_else(|| is_same_file(&symbol.path, file), |path| symbol.path == *path)
        });
        Ok(found)
    }
}
