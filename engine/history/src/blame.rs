//! The turns that changed a file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use terret_base::Result;
use terret_base::files::physical;

use crate::index::pages::{Owner, Page};
use crate::index::segments::Dictionary;
use crate::index::{POSITION_BITS, Tag};
use crate::{History, Place, Session, StoredTurn};

/// A turn that changed the file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// Its session.
    pub session: Session,
    /// The turn.
    pub turn: StoredTurn,
    /// The file's path at the time.
    pub path: String,
}

/// Which file is meant.
#[derive(Debug, Clone, Copy)]
pub enum Wanted<'a> {
    /// The one at this absolute path, and the same one in its project's other worktrees, clones and
    /// former folders.
    At(&'a Path),
    /// Any whose path ends so.
    EndingIn(&'a str),
}

/// Whether `path` ends in `wanted`, at a folder's border.
pub fn is_same_file(path: &str, wanted: &str) -> bool {
    let parts = |path| str::rsplit(path, ['/', '\\']).filter(|part| *part != ".");
    let mut own = parts(path);
    parts(wanted).all(|part| own.next() == Some(part))
}

impl History {
    /// The latest turns that changed a file, among those that are wanted.
    pub fn changes(
        &self,
        file: Wanted,
        is_wanted: impl Fn(&Session, &StoredTurn) -> bool,
        limit: usize,
    ) -> Result<Vec<Change>> {
        let _snapshot = self.snapshot()?;
        let (name, home) = match file {
            Wanted::At(path) => (path.to_string_lossy(), self.project_path(path)?),
            Wanted::EndingIn(ending) => (ending.into(), None),
        };
        let is_it = |session: &Session, path: &str| match file {
            Wanted::EndingIn(ending) => is_same_file(path, ending),
            Wanted::At(wanted) => {
                let cwd = Path::new(session.cwd.as_deref().unwrap_or_default());
                let path = physical(&cwd.join(path));
                let is_its_twin = |(project, inside): &(String, PathBuf)| {
                    session.project.as_ref() == Some(project)
                        && path.strip_prefix(Place::of(cwd, &self.host).checkout()) == Ok(inside)
                };
                path == physical(wanted) || home.as_ref().is_some_and(is_its_twin)
            }
        };
        let mut changes = Vec::new();
        for owner in self.owners_of(Tag::Changed(&name))? {
            let Some((session, turn)) =
                self.turn_by_id(owner.turn)?.filter(|(session, turn)| is_wanted(session, turn))
            else {
                continue;
            };
            let path = turn
                .details
                .files
                .iter()
                .find(|file| file.changed && is_it(&session, &file.path))
                .map(|file| file.path.clone());
            changes.extend(path.map(|path| Change { session, turn, path }));
            if changes.len() >= limit {
                break;
            }
        }
        Ok(changes)
    }

    /// The project that a file lies in, and its path from the top of the checkout.
    fn project_path(&self, file: &Path) -> Result<Option<(String, PathBuf)>> {
        let file = physical(file);
        // Outside git, the project is the nearest folder above that had a session.
        for folder in file.ancestors().skip(1) {
            let place = Place::of(folder, &self.host);
            if let Some((project, inside)) =
                self.find_project(&place)?.zip(file.strip_prefix(place.checkout()).ok())
            {
                return Ok(Some((project.reference.id, inside.to_owned())));
            }
        }
        Ok(None)
    }

    /// The turns with this tag, the latest first.
    fn owners_of(&self, tag: Tag) -> Result<Vec<Owner>> {
        let list = Dictionary::open(&self.connection)?.list(&tag.term())?;
        let (mut passages, mut owners) =
            (list.positions().map(|position| position >> POSITION_BITS).peekable(), Vec::new());
        while let Some(page) =
            passages.peek().map_or(Ok(None), |&passage| Page::holding(&self.connection, passage))?
        {
            let on_page: Vec<u64> =
                std::iter::from_fn(|| passages.next_if(|&passage| passage < page.end)).collect();
            // The tags are a turn's last passage.
            let tagged = page.entries().filter(|entry| {
                on_page.binary_search(&(entry.first_passage + entry.passages.len() as u64 - 1)).is_ok()
            });
            owners.extend(tagged.map(|entry| entry.owner));
        }
        owners.sort_by_key(|owner| Reverse((owner.second, owner.first_word)));
        Ok(owners)
    }
}
