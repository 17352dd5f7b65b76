//! What a method or a macro may be when only its name is known.

use std::collections::{HashMap, HashSet};

use super::modules::{folder_of, folders_above};
use super::{Links, Site, Source};
use crate::outline::{Family, Format, Kind};

/// A call that could mean more definitions than this says nothing about any of them.
const LIMIT: usize = 20;

pub(super) struct Guesses<'a> {
    sources: &'a [Source],
    by_name: HashMap<(Family, Kind, &'a str), Vec<Site>>,
    /// For each file, the folder of the nearest manifest above it.
    packages: Vec<&'a str>,
    /// The packages that each is seen to use, directly or through others, and itself.
    reach: HashMap<&'a str, HashSet<&'a str>>,
}

impl<'a> Guesses<'a> {
    pub(super) fn new(sources: &'a [Source], links: &Links) -> Self {
        let mut by_name = HashMap::<_, Vec<Site>>::new();
        for (file, source) in sources.iter().enumerate() {
            for (index, definition) in source.outline.definitions.iter().enumerate() {
                let key = (source.format.family(), definition.kind, definition.name.as_str());
                by_name.entry(key).or_default().push(Site { file, index });
            }
        }
        let paths: HashSet<_> =
            sources.iter().map(|source| (folder_of(&source.path), source.format)).collect();
        let package = |source: &'a Source| {
            let manifest = Format::Manifest(source.format.family());
            folders_above(&source.path)
                .find(|folder| paths.contains(&(*folder, manifest)))
                .unwrap_or_default()
        };
        let packages: Vec<&str> = sources.iter().map(package).collect();
        let mut uses: HashMap<&str, HashSet<&str>> =
            packages.iter().map(|package| (*package, HashSet::new())).collect();
        for (from, to) in links.0.keys() {
            uses.entry(packages[from.file]).or_default().insert(packages[to.file]);
        }
        let reach_of = |start: &'a str| {
            let (mut reached, mut queue) = (HashSet::from([start]), vec![start]);
            while let Some(package) = queue.pop() {
                queue.extend(uses[package].iter().copied().filter(|used| reached.insert(*used)));
            }
            (start, reached)
        };
        Self { sources, by_name, reach: uses.keys().copied().map(reach_of).collect(), packages }
    }

    /// The definitions of this kind and name that a file can reach. Through an interface, it reaches all.
    pub(super) fn about(&self, file: usize, kind: Kind, name: &'a str) -> Vec<Site> {
        let key = (self.sources[file].format.family(), kind, name);
        let all = self.by_name.get(&key).map_or(&[][..], Vec::as_slice);
        let reach = &self.reach[self.packages[file]];
        let near: Vec<Site> =
            all.iter().copied().filter(|site| reach.contains(self.packages[site.file])).collect();
        let is_in_interface = |site: &Site| {
            let definitions = &self.sources[site.file].outline.definitions;
            definitions[definitions[site.index].parent].kind == Kind::Interface
        };
        let found = if near.iter().any(is_in_interface) { all.to_vec() } else { near };
        if found.len() <= LIMIT { found } else { Vec::new() }
    }
}
