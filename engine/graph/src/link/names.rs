//! What a name means in a file: its own definitions, then its imports, followed through re-exports.

use std::collections::HashMap;

use super::modules::{Modules, folder_of, join, module_of};
use super::{Site, Source};
use crate::outline::{Definition, EVERYTHING, Family, Import, Kind, UNKNOWN};

/// How many imports in a row are followed.
const DEPTH_LIMIT: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Module(Family, String),
    Symbol(Site),
    /// It is imported from outside the checkout.
    Foreign,
}

/// The names that one search has met, so that imports in a circle end.
#[derive(Default)]
struct Trail<'a> {
    met: HashMap<(usize, &'a str), Vec<Meaning>>,
    depth: usize,
}

/// An import, with the module that it starts from.
type Rooted<'a> = (&'a Import, Option<Meaning>);

pub(super) struct Names<'a> {
    sources: &'a [Source],
    modules: Modules<'a>,
    /// The definitions of each name in a file or in another definition.
    members: HashMap<(Site, &'a str), Vec<Site>>,
    /// Each file's imports, by name.
    imports: HashMap<(usize, &'a str), Vec<Rooted<'a>>>,
    /// What [`Self::in_file`] has answered.
    known: HashMap<(usize, &'a str), Vec<Meaning>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(sources: &'a [Source]) -> Self {
        let (members, imports, known) = Default::default();
        let mut names = Self { sources, modules: Modules::new(sources), members, imports, known };
        for (file, source) in sources.iter().enumerate() {
            for (index, definition) in source.outline.definitions.iter().enumerate().skip(1) {
                if definition.owner.is_empty() {
                    names.add_member(Site { file, index: definition.parent }, Site { file, index });
                }
            }
            source.outline.imports.iter().for_each(|import| names.add_import(file, import));
        }
        names
    }

    pub(super) fn definition(&self, site: Site) -> &'a Definition {
        &self.sources[site.file].outline.definitions[site.index]
    }

    pub(super) fn add_member(&mut self, owner: Site, member: Site) {
        let name = self.definition(member).name.as_str();
        self.members.entry((owner, name)).or_default().push(member);
    }

    fn add_import(&mut self, file: usize, import: &'a Import) {
        let (sources, family) = (self.sources, self.sources[file].format.family());
        let module = import.module.as_ref().map(|module| self.modules.find(&sources[file], module));
        let mut name = import.name.as_str();
        if name == UNKNOWN {
            let files =
                module.iter().flatten().filter_map(|module| self.modules.files(family, module)).flatten();
            let declared = files
                .filter_map(|&file| sources[file].outline.package.as_deref())
                .find(|name| *name != "main" && !name.ends_with("_test"));
            name = declared
                .or(import.module.as_ref().and_then(|path| path.rsplit('/').next()))
                .unwrap_or_default();
        }
        let start =
            module.map(|module| module.map_or(Meaning::Foreign, |module| Meaning::Module(family, module)));
        self.imports.entry((file, name)).or_default().push((import, start));
    }

    /// What each name of a path means, where it stands. It ends before the first that means nothing.
    pub(super) fn follow(&mut self, from: Site, path: &'a [String]) -> Vec<Vec<Meaning>> {
        let mut steps: Vec<Vec<Meaning>> = Vec::new();
        for name in path {
            let meanings = match steps.last() {
                None => self.in_scope(from, name),
                Some(owners) => self.members_of(owners, name, &mut Trail::default()),
            };
            if meanings.is_empty() {
                break;
            }
            steps.push(meanings);
        }
        steps
    }

    fn in_scope(&mut self, mut scope: Site, name: &'a str) -> Vec<Meaning> {
        while scope.index != 0 {
            let found = self.defined_in(scope, name);
            if !found.is_empty() && !self.definition(scope).kind.has_methods() {
                return found;
            }
            scope.index = self.definition(scope).parent;
        }
        if !self.known.contains_key(&(scope.file, name)) {
            let found = self.start(scope.file, name, &mut Trail::default());
            self.known.insert((scope.file, name), found);
        }
        self.known[&(scope.file, name)].clone()
    }

    /// Without methods, which are reached only through their owner.
    fn defined_in(&self, scope: Site, name: &'a str) -> Vec<Meaning> {
        let sites = self.members.get(&(scope, name)).into_iter().flatten();
        sites
            .filter(|site| self.definition(**site).kind != Kind::Method)
            .map(|site| Meaning::Symbol(*site))
            .collect()
    }

    /// What the first name of a path means at the top of a file.
    fn start(&self, file: usize, name: &'a str, trail: &mut Trail<'a>) -> Vec<Meaning> {
        let source = &self.sources[file];
        let family = source.format.family();
        let (own, module) =
            (module_of(&source.path, family), |path: &str| Meaning::Module(family, path.to_owned()));
        let mut found = self.in_file(file, name, trail);
        match (family, name) {
            (Family::Rust, "crate") => return vec![module(self.modules.crate_of(&source.path))],
            (Family::Rust, "self") => return vec![module(own)],
            (Family::Rust, "super") => return vec![module(folder_of(own))],
            (Family::Rust, _) => {
                let inner = Some(join(own, name)).filter(|inner| self.modules.files(family, inner).is_some());
                found.extend(inner.or_else(|| self.modules.find(source, name)).map(|path| module(&path)));
            }
            (Family::Go, _) if found.is_empty() => {
                let package = self.modules.files(family, own).into_iter().flatten();
                found.extend(package.flat_map(|&file| self.defined_in(Site { file, index: 0 }, name)));
            }
            _ => {}
        }
        found
    }

    fn in_file(&self, file: usize, name: &'a str, trail: &mut Trail<'a>) -> Vec<Meaning> {
        let mut found = self.defined_in(Site { file, index: 0 }, name);
        if !found.is_empty() || trail.depth >= DEPTH_LIMIT {
            return found;
        } else if let Some(met) = trail.met.get(&(file, name)) {
            return met.clone();
        }
        trail.met.insert((file, name), Vec::new());
        trail.depth += 1;
        found = self.imported(file, name, trail);
        if found.is_empty() {
            let mut opened = self.imported(file, EVERYTHING, trail);
            opened.retain(|module| *module != Meaning::Foreign);
            found = self.members_of(&opened, name, trail);
        }
        trail.depth -= 1;
        trail.met.insert((file, name), found.clone());
        found
    }

    fn imported(&self, file: usize, name: &'a str, trail: &mut Trail<'a>) -> Vec<Meaning> {
        let mut found = Vec::new();
        for (import, module) in self.imports.get(&(file, name)).into_iter().flatten() {
            let mut path = import.path.iter();
            let start = match module {
                Some(module) => vec![module.clone()],
                None => path.next().map(|first| self.start(file, first, trail)).unwrap_or_default(),
            };
            found.extend(path.fold(start, |owners, name| self.members_of(&owners, name, trail)));
        }
        distinct(found)
    }

    fn members_of(&self, owners: &[Meaning], name: &'a str, trail: &mut Trail<'a>) -> Vec<Meaning> {
        let mut found = Vec::new();
        for owner in owners {
            match owner {
                Meaning::Foreign => found.push(Meaning::Foreign),
                Meaning::Symbol(site) => {
                    found.extend(
                        self.members.get(&(*site, name)).into_iter().flatten().copied().map(Meaning::Symbol),
                    );
                }
                Meaning::Module(Family::Rust, module) if name == "super" => {
                    found.push(Meaning::Module(Family::Rust, folder_of(module).into()));
                }
                Meaning::Module(family, module) => {
                    for &file in self.modules.files(*family, module).into_iter().flatten() {
                        found.extend(self.in_file(file, name, trail));
                    }
                    let inner = join(module, name);
                    if matches!(family, Family::Rust | Family::Python)
                        && self.modules.files(*family, &inner).is_some()
                    {
                        found.push(Meaning::Module(*family, inner));
                    }
                }
            }
        }
        distinct(found)
    }
}

fn distinct(mut meanings: Vec<Meaning>) -> Vec<Meaning> {
    meanings.sort();
    meanings.dedup();
    meanings
}
