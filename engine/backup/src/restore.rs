//! Puts a backup in a base's place.
//!
//! The backup is first made ready in a folder of its own, so that what the user has since erased or
//! revoked is never in the base again, even if terret is killed.

use std::path::{Path, PathBuf};

use terret_base::files::{self, Staged};
use terret_base::{Base, Error, Setting, Stillness, database};
use terret_erase::{Erasures, Target};
use terret_history::History;

use crate::backup::DATABASES;
use crate::{Backup, BackupError, Keeper, Moved, Result};

/// What a restore did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// A backup of the base as it was, unless the base is new.
    pub set_aside: Option<PathBuf>,
    /// The databases that were too damaged to be part of that.
    pub damaged: Vec<Moved>,
}

impl Keeper<'_> {
    /// Restores a backup, but for the grants, which end, and for what was erased or excluded, then or since.
    /// The base keeps its own settings, unless it is new.
    pub fn restore(&self, backup: &Backup, on_wait: impl Fn()) -> Result<Restored> {
        let is_new = !self.base.exists();
        let stillness = self.base.hold_still(on_wait)?;
        let folder = self.base.file("restoring")?;
        // A restore that was killed has left one.
        let _ = std::fs::remove_dir_all(&folder);
        let restored = self.restore_through(&folder, backup, is_new, &stillness);
        let _ = std::fs::remove_dir_all(&folder);
        restored
    }

    fn restore_through(
        &self,
        folder: &Path,
        backup: &Backup,
        is_new: bool,
        _: &Stillness,
    ) -> Result<Restored> {
        let draft = self.unpack(backup, folder)?;
        let mut excluded = self.base.settings()?.excluded_folders().to_vec();
        for folder in draft.settings()?.excluded_folders() {
            excluded.extend((!excluded.contains(folder)).then(|| folder.clone()));
        }
        let mut history = History::open(&draft, self.host)?;
        self.eraser(&draft).erase(&mut history, &Target::Folders(excluded.clone()), || {})?;

        let aside = self.new_aside();
        let damaged = self.move_damaged(&self.base.databases(), &aside)?;
        let erased = Erasures::of(self.base)?.with(&backup.index.erased);
        self.eraser(&draft).erase_again(&mut history, &erased, || {})?;
        drop(history);
        terret_capture::end_restored_grants(&draft, self.base)?;

        if is_new {
            Staged::new(&self.base.settings_path(), &fs_err::read(draft.settings_path())?)?.commit()?;
            if draft.settings()?.has_name() {
                self.base.set(Setting::Name(self.base.name().to_owned()))?;
            }
        } else {
            self.copy_into(&aside)?;
        }
        if self.base.settings()?.excluded_folders() != excluded {
            self.base.set(Setting::ExcludedFolders(excluded))?;
        }
        erased.keep_in(self.base)?;
        for name in DATABASES {
            let (from, to) = (draft.path().join(name), self.base.path().join(name));
            if from.exists() || to.exists() {
                // One that the backup lacks becomes empty.
                files::create_private_file(&from, "")?;
                database::copy(&from, &to)?;
            }
        }
        terret_context::forget_given(self.base)?;
        Ok(Restored { set_aside: (!is_new).then_some(aside), damaged })
    }

    /// The backup as a base, which is checked. The backup itself is only read, since its disk may allow no more.
    fn unpack(&self, backup: &Backup, folder: &Path) -> Result<Base> {
        files::create_private_folder(folder)?;
        let copy = |from: &Path, name: &str| {
            files::create_private_file(&folder.join(name), "")?;
            let mut file = fs_err::OpenOptions::new().write(true).open(folder.join(name))?;
            std::io::copy(&mut fs_err::File::open(from)?, &mut file)
        };
        copy(&backup.settings_path(), "terret.toml")?;
        for name in DATABASES.into_iter().filter(|name| backup.index.has(name)) {
            copy(&backup.folder.join(name), name)?;
            if let Some(why) = database::damage(&folder.join(name))? {
                return Err(BackupError::NotABackup {
                    path: backup.folder.clone(),
                    why: format!("its {name} is damaged: {why}"),
                });
            }
        }
        let draft = Base::resolve(self.host, Some(folder))?;
        match draft.settings() {
            Err(Error::Settings { line, message, .. }) => {
                Err(Error::Settings { path: backup.settings_path(), line, message }.into())
            }
            settings => Ok(settings.map(|_| draft)?),
        }
    }
}
