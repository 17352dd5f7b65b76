//! What a folder on disk says about its project.

use std::path::{Path, PathBuf};

use terret_base::files::physical;
use terret_core::{Host, digest};

/// A working directory, with the repository that it belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    folder: PathBuf,
    /// The top of the checkout, which may be a linked worktree. Outside git, the folder itself.
    checkout: PathBuf,
    /// The top of the main checkout.
    pub(crate) root: PathBuf,
    origin: Option<Origin>,
    /// The hash of the origin that it had on another machine.
    exported_origin: Option<String>,
    /// The folder has since come to hold another repository.
    pub(crate) is_former: bool,
}

/// A git origin, the same however its address is spelled.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Origin {
    host: String,
    path: PathBuf,
}

impl Origin {
    fn parse(url: &str) -> Self {
        let url = url.to_lowercase();
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            None => url.split_once(':').unwrap_or(("", &url)),
        };
        let path = path.trim_matches('/');
        Self {
            host: terret_core::endpoint_host(authority).into(),
            path: path.strip_suffix(".git").unwrap_or(path).into(),
        }
    }

    /// Git's `insteadOf` can shorten the start of an address, and a harness records the long form.
    fn may_be(&self, other: &Self) -> bool {
        self.path.ends_with(&other.path) || other.path.ends_with(&self.path)
    }
}

impl Place {
    /// Looks at a folder, which need not exist.
    pub fn of(folder: &Path, host: &Host) -> Self {
        let folder = if folder.is_absolute() { physical(folder) } else { folder.to_owned() };
        let home = physical(host.home());
        // A dotfiles repository in the home must not make one project of everything below it.
        let mut above = folder
            .ancestors()
            .take_while(|above| above.is_absolute() && (*above == folder || *above != home));
        match above.find_map(|top| Some((top.to_owned(), common_git_folder(top)?))) {
            None => Self::alone(folder, None),
            Some((checkout, git)) => {
                let root = match git.parent() {
                    Some(parent) if git.ends_with(".git") => parent.to_owned(),
                    _ if git.join("worktrees").is_dir() => git.clone(),
                    _ => checkout.clone(),
                };
                Self {
                    folder,
                    checkout,
                    root,
                    origin: origin_url(&git).map(|url| Origin::parse(&url)),
                    exported_origin: None,
                    is_former: false,
                }
            }
        }
    }

    /// The place of a session. Once its folder is gone or holds another repository, the origin that it
    /// recorded is the better witness.
    pub(crate) fn of_session(cwd: &str, recorded_origin: Option<&str>, host: &Host) -> Self {
        let place = Self::of(Path::new(cwd), host);
        match (recorded_origin.map(Origin::parse), &place.origin) {
            (Some(recorded), Some(present)) if !recorded.may_be(present) => {
                Self { is_former: place.folder.exists(), ..Self::alone(place.folder, Some(recorded)) }
            }
            (Some(recorded), None) if !place.folder.exists() => Self::alone(place.folder, Some(recorded)),
            _ => place,
        }
    }

    fn alone(folder: PathBuf, origin: Option<Origin>) -> Self {
        Self {
            checkout: folder.clone(),
            root: folder.clone(),
            folder,
            origin,
            exported_origin: None,
            is_former: false,
        }
    }

    /// Names the origin without giving it away.
    /// A hash of its git origin.
    pub fn origin_hash(&self) -> Option<String> {
        let own =
            self.origin.as_ref().map(|origin| digest([origin.host.as_str(), &origin.path.to_string_lossy()]));
        self.exported_origin.clone().or(own)
    }

    /// The place of an imported session. The same path on this machine may hold another repository.
    pub(crate) fn or_with_origin(self, hash: Option<&str>) -> Self {
        let Some(hash) = hash.filter(|hash| self.origin_hash().as_deref() != Some(hash)) else { return self };
        Self {
            exported_origin: Some(hash.to_owned()),
            is_former: self.folder.exists(),
            ..Self::alone(self.folder, None)
        }
    }

    /// What a rename of the top folder keeps, where the file system tells. The time of birth sets it
    /// apart from a later folder that is given the same number.
    pub(crate) fn inode(&self) -> Option<String> {
        let metadata = std::fs::metadata(&self.root).ok().filter(|_| !self.is_former)?;
        let born = metadata
            .created()
            .ok()?
            .duration_since(std::time::UNIX_EPOCH)
            .ok()
            .filter(|born| !born.is_zero())?;
        #[cfg(unix)]
        return Some(format!("{}:{}", std::os::unix::fs::MetadataExt::ino(&metadata), born.as_nanos()));
        #[cfg(not(unix))]
        return None;
    }

    /// Whether the folder is the top of its checkout.
    pub(crate) fn is_checkout(&self) -> bool {
        self.folder == self.checkout
    }

    /// The top of the checkout that holds the folder, or the folder itself outside git.
    pub fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// The project's short name.
    pub fn label(&self) -> String {
        let name = self.root.file_name().map_or("root".into(), |name| name.to_string_lossy());
        terret_redact::mask(&name).into_owned()
    }

    /// Whether this lies in `other`'s folder, or in a worktree or clone of the repository whose top that is.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        let is_same_repository =
            self.root == other.root || (self.origin.is_some() && self.origin == other.origin);
        self.folder.starts_with(&other.folder)
            || self.root.starts_with(&other.folder)
            || (other.is_checkout() && is_same_repository)
    }
}

/// The git folder that all of a repository's worktrees share, if `top` is the top of a checkout.
fn common_git_folder(top: &Path) -> Option<PathBuf> {
    let marker = top.join(".git");
    if marker.join("HEAD").exists() {
        return Some(marker);
    }
    let own = top.join(read_small(&marker)?.strip_prefix("gitdir:")?.trim());
    Some(physical(&read_small(&own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim()))))
}

fn read_small(path: &Path) -> Option<String> {
    std::fs::metadata(path).ok().filter(|file| file.is_file() && file.len() < 1 << 20)?;
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}

fn origin_url(git: &Path) -> Option<String> {
    let config = read_small(&git.join("config"))?;
    let lines = config
        .lines()
        .map(str::trim)
        .skip_while(|line| !line.eq_ignore_ascii_case("[remote \"origin\"]"))
        .skip(1);
    let mut pairs = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let (_, url) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))?;
    let url = url.trim().trim_matches('"');
    // A relative origin names a different repository from every folder.
    (!url.starts_with('.')).then(|| url.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_one_however_it_is_spelled() {
        let plain = Origin::parse("https://example.com/acme/app");
        for url in [
            "https://me:pw@Example.com/acme/app.git/",
            "git@example.com:acme/app.git",
            "ssh://git@example.com:22/acme/app",
        ] {
            assert_eq!(Origin::parse(url), plain, "{url}");
        }
        assert_ne!(Origin::parse("https://example.com/other/app"), plain);
        assert!(Origin::parse("work:app").may_be(&plain) && !Origin::parse("work:other/app").may_be(&plain));
    }
}
