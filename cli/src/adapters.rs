//! Adds the user's own adapters to those of this build.

use std::collections::BTreeMap;
use std::path::PathBuf;

use terret_base::UserFolders;
use terret_core::{Harness, Host, Registry};
use terret_external::{AdapterError, TrustStore};

/// `harness print` takes this in place of a harness, and the settings take `all`.
pub(crate) const GENERIC: &str = "generic";

/// An id as the user may type it, in its own spelling.
pub(crate) fn id_of(typed: &str) -> String {
    typed.trim().to_lowercase().replace('_', "-")
}

/// What became of the user's manifests and trusted programs.
#[derive(Clone, Default)]
pub(crate) struct Added {
    /// The manifest or the program behind each harness that was added.
    pub(crate) sources: BTreeMap<String, PathBuf>,
    /// Where each says that its samples are.
    pub(crate) samples: BTreeMap<String, PathBuf>,
    /// Each file that was skipped, and why.
    pub(crate) problems: Vec<(PathBuf, String)>,
}

pub(crate) fn add(mut registry: Registry, host: &Host, folders: &UserFolders) -> (Registry, Added) {
    let mut added = Added::default();
    for (file, manifest) in terret_manifest::in_folder(&folders.manifests) {
        let loaded = manifest.map(|manifest| (file.clone(), manifest.samples_folder(), manifest));
        registry = added.admit(registry, file, loaded);
    }
    for (file, program) in TrustStore::new(host, folders.trust.clone()).all() {
        let loaded =
            program.map(|adapter| (adapter.pin().program.clone(), adapter.samples_folder(), adapter));
        registry = added.admit(registry, file, loaded);
    }
    (registry, added)
}

/// Whether an adapter of the user's could answer to this name. Those that are compiled in cannot be replaced.
pub(crate) fn may_be_users(registry: &Registry, name: &str) -> bool {
    registry.find(name).is_none_or(|known| is_replaceable(known.id()))
}

fn is_replaceable(id: &str) -> bool {
    terret_manifest::built_in().iter().any(|manifest| manifest.id() == id)
}

/// The trusted programs that terret would not run now, and why. This hashes each of them.
pub(crate) fn stopped(host: &Host) -> BTreeMap<String, AdapterError> {
    let trusted = TrustStore::new(host, UserFolders::of(host).trust).all();
    let adapters = trusted.into_iter().flat_map(|(_, adapter)| adapter);
    adapters.filter_map(|adapter| Some((adapter.id().to_owned(), adapter.obstacle()?))).collect()
}

impl Added {
    fn admit(
        &mut self,
        registry: Registry,
        file: PathBuf,
        loaded: Result<(PathBuf, Option<PathBuf>, impl Harness + 'static), impl ToString>,
    ) -> Registry {
        let checked = loaded.map_err(|error| error.to_string());
        match checked.and_then(|loaded| self.check_id(&registry, loaded.2.id()).map(|()| loaded)) {
            Ok((source, samples, harness)) => {
                self.samples.extend(samples.map(|folder| (harness.id().to_owned(), folder)));
                self.sources.insert(harness.id().to_owned(), source);
                registry.with(harness)
            }
            Err(why) => {
                self.problems.push((file, why));
                registry
            }
        }
    }

    /// A built-in manifest may be replaced, so that users can follow a harness that has moved its files.
    pub(crate) fn check_id(&self, registry: &Registry, id: &str) -> Result<(), String> {
        match (self.sources.get(id), registry.find(id)) {
            _ if [GENERIC, "all"].contains(&id) => Err(format!("the id `{id}` is reserved")),
            (Some(source), _) => Err(format!("the id `{id}` is taken by `{}`", source.display())),
            (None, Some(other)) if !is_replaceable(id) => {
                Err(format!("the id `{id}` is taken by {}", other.name()))
            }
            (None, _) => Ok(()),
        }
    }
}
