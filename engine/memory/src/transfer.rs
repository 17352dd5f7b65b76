//! Records on their way to and from another base.

use jiff::Timestamp;
use terret_base::Result;
use terret_hub::HubError;
use terret_model::{Exported, Invalid, Record};

use crate::Memory;
use crate::review::unlabelled;

impl Memory {
    /// A record with its earlier versions and its private names.
    pub fn export(&self, record: Record, origin_hash: Option<String>) -> Result<Exported> {
        let (reviewed, earlier_versions) =
            (self.hub.store().is_users(&record.id)?, self.earlier_versions(&record.id)?);
        Ok(Exported { record, reviewed, origin_hash, earlier_versions })
    }

    /// Stores exported records, and says of each whether it was new, or why it is invalid. Unless the user
    /// `restores` them, those that would be recalled become candidates.
    pub fn import(
        &mut self,
        mut records: Vec<Exported>,
        restores: bool,
        now: Timestamp,
    ) -> Result<Vec<Result<bool, Invalid>>, HubError> {
        let uses_aliases = self.base.settings()?.uses_aliases();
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
        self.hub.import(&records, restores, now)
    }
}
