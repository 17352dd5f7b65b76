//! Checks the program that users get, which is optimised and lies outside the checkout.

use anyhow::Result;

use crate::{cargo, live, run_to_end, workspace};

pub(crate) fn run() -> Result<()> {
    let root = tempfile::tempdir()?;
    let mut install = cargo();
    install.args(["install", "--locked", "--path", "cli", "--root"]).arg(root.path());
    run_to_end(install.arg("--target-dir").arg(workspace().join("target")))?;
    live::run(None, Some(&root.path().join("bin").join("terret")))?;
    run_to_end(
        cargo().args(["doc", "--locked", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"),
    )
}
