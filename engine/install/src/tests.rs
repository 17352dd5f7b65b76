//! Faults in the middle of a transaction, which cannot be timed from outside.

use std::io;
use std::path::Path;

use terret_base::{Base, Home};
use terret_core::{ConfigWriter, Edit, Harness, Installation, Wiring};

use super::*;

struct Quill;

impl Harness for Quill {
    fn id(&self) -> &str {
        "quill"
    }

    fn name(&self) -> &str {
        "Quill"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, "quill", "QUILL_HOME", ".quill")
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(self)
    }
}

impl ConfigWriter for Quill {
    fn edits(&self, _: &Host, Installation { home, .. }: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let locked = wiring.guidance_in(home.join("z.md")).locked_by(home.join("z.lock"));
        vec![wiring.guidance_in(home.join("a.md")), wiring.skill_in(home.join("skills")), locked]
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        Vec::new()
    }

    fn how_to_check(&self, _: &Wiring) -> String {
        String::new()
    }
}

struct Installer {
    host: Host,
    install: Order,
    uninstall: Order,
}

/// Runs `test` on a home with `a.md` and `z.md`, which is written last.
fn with_installer(test: impl FnOnce(&Installer, &Path)) {
    let home = tempfile::tempdir().unwrap();
    let host = Host::new(home.path());
    let quill = home.path().join(".quill");
    std::fs::create_dir(&quill).unwrap();
    std::fs::write(quill.join("a.md"), "first\n").unwrap();
    std::fs::write(quill.join("z.md"), "last\n").unwrap();
    let base = Base::resolve(&host, None).unwrap();
    let site = Site::new(&base, &Home::locate(&Quill, &host), Scope::User, "/bin/terret");
    let wired = vec![site.with_edits(&host, &Quill)];
    let install = Order { wire: wired.clone(), unwire: Vec::new() };
    test(&Installer { host, install, uninstall: Order { wire: Vec::new(), unwire: wired } }, &quill);
}

fn contents(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap_or_else(|_| path.display().to_string()))
        .collect()
}

#[test]
fn a_failed_write_rolls_back_files_folders_and_journal() {
    with_installer(|installer, quill| {
        let mut full_disk = |path: &Path| {
            if path.ends_with("z.md") { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        };
        assert!(matches!(
            installer.install.apply_with(&installer.host, &mut full_disk),
            Err(InstallError::Io(_))
        ));
        assert_eq!(contents(quill), ["first\n", "last\n"]);
        assert!(recorded(&installer.host).unwrap().is_empty());
    });
}

#[test]
fn a_change_by_the_harness_is_planned_in_and_kept() {
    with_installer(|installer, quill| {
        let mut has_interfered = false;
        let mut harness = |path: &Path| {
            assert!(quill.join("z.lock").is_dir(), "the harness's lock is not held");
            if path.ends_with("z.md") && !std::mem::replace(&mut has_interfered, true) {
                std::fs::write(path, "last\nand more\n")?;
            }
            Ok(())
        };
        installer.install.apply_with(&installer.host, &mut harness).unwrap();
        assert!(contents(quill)[2].starts_with("last\nand more\n\n<!-- terret:begin -->"));
        installer.uninstall.apply(&installer.host).unwrap();
        assert_eq!(contents(quill), ["first\n", "last\nand more\n"]);
    });
}

#[test]
fn a_file_that_never_holds_still_is_given_up_on() {
    with_installer(|installer, quill| {
        let mut writes = 0;
        let mut restless = |path: &Path| {
            writes += usize::from(path.ends_with("z.md"));
            std::fs::write(quill.join("z.md"), writes.to_string())
        };
        assert!(matches!(
            installer.install.apply_with(&installer.host, &mut restless),
            Err(InstallError::KeepsChanging(_))
        ));
        assert_eq!(contents(quill), ["first\n", "5"]);
    });
}

#[test]
fn what_a_crash_left_half_done_can_be_uninstalled() {
    with_installer(|installer, quill| {
        let mut crash = |path: &Path| if path.ends_with("z.md") { panic!("killed") } else { Ok(()) };
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| installer
                .install
                .apply_with(&installer.host, &mut crash)))
            .is_err()
        );
        assert!(quill.join("skills").exists());
        installer.uninstall.apply(&installer.host).unwrap();
        assert_eq!(contents(quill), ["first\n", "last\n"]);
    });
}
