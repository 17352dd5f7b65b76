//! Which files an import names. A module is a path from the top of the checkout, without an ending.

use std::collections::{HashMap, HashSet};

use super::Source;
use crate::outline::{Family, Format};

pub(super) struct Modules<'a> {
    /// Each module's files. The folders above them are modules too, perhaps without any.
    files: HashMap<(Family, String), Vec<usize>>,
    /// The name and folder of each manifest.
    packages: Vec<(Family, &'a str, &'a str)>,
    paths: HashSet<&'a str>,
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

pub(super) fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The module that a file is, or is part of.
pub(super) fn module_of(path: &str, family: Family) -> &str {
    let has_ending = Format::of(path).is_some();
    let stem = path.rsplit_once('.').filter(|_| has_ending).map_or(path, |(stem, _)| stem);
    let stem = stem.strip_suffix(".d").unwrap_or(stem);
    match (family, stem.rsplit('/').next().unwrap_or_default()) {
        (Family::Go, _)
        | (Family::Rust, "mod" | "lib" | "main")
        | (Family::Script, "index")
        | (Family::Python, "__init__") => folder_of(stem),
        _ => stem,
    }
}

impl<'a> Modules<'a> {
    pub(super) fn new(sources: &'a [Source]) -> Self {
        let (mut files, mut packages) = (HashMap::<_, Vec<usize>>::new(), Vec::new());
        for (file, source) in sources.iter().enumerate() {
            let family = source.format.family();
            if let Format::Manifest(_) = source.format {
                packages.extend(
                    source.outline.package.as_deref().map(|name| (family, name, folder_of(&source.path))),
                );
                continue;
            }
            files.entry((family, module_of(&source.path, family).into())).or_default().push(file);
            for folder in folders_above(&source.path) {
                files.entry((family, folder.into())).or_default();
            }
        }
        // The longest name that fits an import is the one that it means.
        packages.sort_by_key(|(_, name, _)| std::cmp::Reverse(name.len()));
        Self { files, packages, paths: sources.iter().map(|source| source.path.as_str()).collect() }
    }

    /// `None` if there is no such module.
    pub(super) fn files(&self, family: Family, module: &str) -> Option<&[usize]> {
        self.files.get(&(family, module.to_owned())).map(Vec::as_slice)
    }

    /// The module that `crate` means in a Rust file.
    pub(super) fn crate_of<'p>(&self, path: &'p str) -> &'p str {
        let is_root = |folder: &&str| {
            ["lib.rs", "main.rs"].iter().any(|root| self.paths.contains(&*join(folder, root)))
        };
        folders_above(path).find(is_root).unwrap_or(folder_of(path))
    }

    /// The module of this checkout that a file means by `name`.
    pub(super) fn find(&self, from: &Source, name: &str) -> Option<String> {
        let (family, here) = (from.format.family(), folder_of(&from.path));
        let in_package =
            self.packages.iter().filter(|(own, ..)| *own == family).find_map(|(_, package, folder)| {
                let rest =
                    name.strip_prefix(package).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                Some([join(&join(folder, "src"), rest), join(folder, rest)])
            });
        let from_roots = |name: &str| -> Vec<String> {
            let roots =
                folders_above(&from.path).filter(|root| !self.paths.contains(&*join(root, "__init__.py")));
            roots.flat_map(|root| [join(root, name), join(&join(root, "src"), name)]).collect()
        };
        let candidates = match (family, in_package) {
            (Family::Python, _) => match name.len() - name.trim_start_matches('.').len() {
                0 => from_roots(&name.replace('.', "/")),
                dots => vec![join(here, &("../".repeat(dots - 1) + &name.replace('.', "/")))],
            },
            (Family::Script, _) if name.starts_with('.') => {
                vec![module_of(&join(here, name), family).to_owned()]
            }
            (Family::Go, Some([_, folder])) => vec![folder],
            (_, Some(folders)) => folders.into(),
            // The usual aliases for a project's own root.
            (Family::Script, None) if name.starts_with("@/") || name.starts_with("~/") => {
                from_roots(module_of(&name[2..], family))
            }
            _ => Vec::new(),
        };
        candidates.into_iter().find(|module| self.files(family, module).is_some())
    }
}
