//! What `cargo xtask new-adapter` makes compiles and passes.
#![expect(clippy::disallowed_methods, reason = "it runs xtask and cargo")]

use std::path::Path;
use std::process::{Command, Output};

fn scaffold(name: &str, folder: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["new-adapter", name, "--dir"])
        .arg(folder)
        .output()
        .expect("xtask starts")
}

#[test]
fn a_scaffold_passes_the_suite_on_core_alone() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("my agent");
    assert!(scaffold("my-agent2", &folder).status.success());
    assert!(folder.join("samples/home/.my-agent2/chats").is_dir());
    let test = Command::new(env!("CARGO"))
        .args([
            "test",
            "--offline",
            "--no-default-features",
            "--config",
            "profile.dev.debug=false",
            "--target-dir",
        ])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffold"))
        .current_dir(&folder)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&test.stdout);
    assert!(
        test.status.success() && printed.contains("it_conforms ... ok"),
        "{printed}{}",
        String::from_utf8_lossy(&test.stderr)
    );
}

#[test]
fn a_bad_name_or_an_existing_folder_is_refused() {
    let temporary = tempfile::tempdir().unwrap();
    for (name, folder, why) in [
        ("../x", "a", "cannot be an id"),
        ("generic", "a", "is reserved"),
        ("codex", "a", "already is a crate"),
        ("new", "", "exists already"),
    ] {
        let output = scaffold(name, &temporary.path().join(folder));
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(why), "{name}");
    }
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}
