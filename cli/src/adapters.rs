//! Adds the user's own adapters to those of this build.

use std::collections::BTreeMap;
use std::path::PathBuf;

use terret_base::UserFolders;
use terret_core::{Harness, Host, Registry};
use terret_external::TrustStore;

/// `harness print` takes this in place of a harness, and the settings take `all`.
pub(crate) const GENERIC: &str = "generic";

/// What became of the user's manifests and trusted programs.
#[derive(Default)]
pub(crate) struct Added {
    /// The manifest or the program behind each harness that was added.
    pub(crate) sources: BTreeMap<String, PathBuf>,
    /// Each file that was skipped, and why.
    pub(crate) problems: Vec<(PathBuf, String)>,
}

pub(crate) fn add(mut registry: Registry, host: &Host, folders: &UserFolders) -> (Registry, Added) {
    let mut added = Added::default();
    for (file, manifest) in terret_manifest::in_folder(&folders.manifests) {
        registry = added.admit(registry, file.clone(), manifest.map(|manifest| (manifest, file)));
    }
    for (file, program) in TrustStore::new(host, folders.trust.clone()).all() {
        registry = added.admit(
            registry,
            file,
            program.map(|adapter| {
                let program = adapter.pin().program.clone();
                (adapter, program)
            }),
        );
    }
    (registry, added)
}

impl Added {
    fn admit(
        &mut self,
        registry: Registry,
        file: PathBuf,
        loaded: Result<(impl Harness + 'static, PathBuf), impl ToString>,
    ) -> Registry {
        let checked = loaded.map_err(|error| error.to_string());
        match checked
            .and_then(|(harness, source)| self.check_id(&registry, harness.id()).map(|()| (harness, source)))
        {
            Ok((harness, source)) => {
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
        let is_replaceable = || terret_manifest::built_in().iter().any(|manifest| manifest.id() == id);
        match (self.sources.get(id), registry.find(id)) {
            _ if [GENERIC, "all"].contains(&id) => Err(format!("the id `{id}` is reserved")),
            (Some(source), _) => Err(format!("the id `{id}` is taken by `{}`", source.display())),
            (None, Some(other)) if !is_replaceable() => {
                Err(format!("the id `{id}` is taken by {}", other.name()))
            }
            (None, _) => Ok(()),
        }
    }
}
