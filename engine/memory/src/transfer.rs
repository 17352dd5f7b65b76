//! Records on their way to and from another base.

use terret_base::Result;
use terret_core::Host;
use terret_hub::HubError;
use terret_model::hub::{Import, ImportResult};
use terret_model::{Exported, Record};

use crate::Memory;
use crate::review::unlabelled;

impl Memory {
    /// A record with its earlier versions and its private names.
    pub fn export(&self, record: Record, origin_hash: Option<String>) -> Result<Exported> {
        let (reviewed, earlier_versions) =
            (self.hub().is_users(&record.id)?, self.earlier_versions(&record.id)?);
        Ok(Exported { record, reviewed, origin_hash, earlier_versions })
    }

    /// Stores exported records, and says of each whether it was new, or why it is invalid. Unless the user
    /// `restores` them, those that would be recalled become candidates.
    pub fn import(
        &mut self,
        mut records: Vec<Exported>,
        restores: bool,
        host: &Host,
    ) -> Result<Vec<ImportResult>, HubError> {
        let uses_aliases =
            self.base.as_ref().map(|base| base.settings()).transpose()?.is_some_and(|own| own.uses_aliases());
        for version in records.iter_mut().flat_map(Exported::versions_mut) {
            version.texts_mut().for_each(|text| *text = terret_redact::mask(text).into_owned());
            if uses_aliases {
                let (mut project, label) =
                    (unlabelled(version.project.clone()), version.project_label.take());
                project.label = label.clone().unwrap_or_default();
                self.hide_names(version.texts_mut(), &mut project)?;
                version.project_label = label.and(Some(project.label));
            }
        }
        self.authority.import(
            Import { records: records.into_iter().map(Into::into).collect(), restores, holdings: Vec::new() },
            host,
        )
    }
}
