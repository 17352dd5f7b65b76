//! Installs terret in each way that a user can, outside the checkout, and runs the main job with it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;
use terret_fixtures::{ClaudeSession, McpClient, StandIn, TestHome};

use crate::dist::{self, VERSION};
use crate::live::platform;
use crate::{cargo, run_to_end, workspace};

fn builds() -> PathBuf {
    workspace().join("target/installs")
}

/// Builds into a folder of its own, which holds what is installed.
pub(crate) struct Installer<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) is_debug: bool,
}

impl Installer<'_> {
    /// Installs what is committed, from a git URL, and returns the program.
    pub(crate) fn with_git(&self) -> Result<PathBuf> {
        let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(workspace()).output()?;
        let address = format!("file://{}", workspace().display());
        self.forget_earlier_builds()?;
        let mut install = self.cargo_install("git");
        run_to_end(install.args([
            "--locked",
            "--git",
            &address,
            "--rev",
            String::from_utf8(head.stdout)?.trim(),
            "terret",
        ]))?;
        let program = self.folder.join("git/bin/terret");
        main_job(&TestHome::new(&program))?;
        Ok(program)
    }

    /// Installs from the packaged crates alone, so that an asset which a crate leaves out is missed.
    pub(crate) fn with_crates(&self) -> Result<()> {
        let mut package = cargo();
        package
            .args(["package", "--locked", "--workspace", "--no-verify", "--quiet", "--target-dir"])
            .arg(self.folder);
        run_to_end(
            package
                .args(["xtask", "terret-fixtures", "terret-quill"].map(|name| format!("--exclude={name}"))),
        )?;
        let (sources, mut install) = (self.folder.join("sources"), self.cargo_install("crates"));
        fs_err::create_dir(&sources)?;
        for entry in fs_err::read_dir(self.folder.join("package"))? {
            let (path, ending) = (entry?.path(), format!("-{VERSION}.crate"));
            let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(&ending)) else {
                continue;
            };
            ensure!(path.metadata()?.len() < 10 << 20, "{name} is larger than a registry takes");
            run_to_end(Command::new("tar").arg("-xzf").arg(&path).current_dir(&sources))?;
            let source = sources.join(format!("{name}-{VERSION}"));
            match name {
                "terret" => install.arg("--path").arg(source),
                _ => install.arg(format!("--config=patch.crates-io.{name}.path={}", json!(source))),
            };
        }
        run_to_end(&mut install)?;
        main_job(&TestHome::new(self.folder.join("crates/bin/terret")))
    }

    /// Makes a release of this program, and tries its archive and its npm package.
    pub(crate) fn with_release_of(&self, program: &Path) -> Result<()> {
        let dist = dist::run(&dist::Options { program: Some(program.to_owned()), others: None })?;
        run_to_end(Command::new("shasum").args(["-a", "256", "--check", "SHA256SUMS"]).current_dir(&dist))?;
        let name = format!("terret-{VERSION}-{}", platform());
        run_to_end(
            Command::new("tar").arg("-xzf").arg(dist.join(format!("{name}.tar.gz"))).current_dir(self.folder),
        )?;
        for file in
            ["man/terret.1", "man/terret-search.1", "completions/_terret", "docs/privacy.md", "LICENSE-MIT"]
        {
            ensure!(
                fs_err::metadata(self.folder.join(&name).join(file))?.len() > 0,
                "the archive's {file} is empty"
            );
        }
        main_job(&TestHome::new(self.folder.join(name).join("terret")))?;
        self.with_npx(&dist.join(format!("terret-{VERSION}.tgz")))
    }

    fn with_npx(&self, package: &Path) -> Result<()> {
        let launcher = self.folder.join("through-npx");
        let script =
            format!("#!/bin/sh\nexec npx --yes --offline --package '{}' terret \"$@\"\n", package.display());
        let home = TestHome::new(&launcher);
        home.add_script("through-npx", &script);
        std::os::unix::fs::symlink(home.bin().join("through-npx"), &launcher)?;
        ["node", "npx"].iter().for_each(|tool| home.add_tool(tool));
        home.terret(&["nonsense"]).fails(2, "unrecognized subcommand");
        main_job(&home)?;

        home.json(&["install", "claude", "--hooks"]);
        fs_err::remove_dir_all(home.path(".npm"))?;
        // The scripted agent notes the PATH that it was given, which is no wiring.
        let mut pointing = home.files_holding("", ".npm/_npx");
        pointing.retain(|file| !file.starts_with("stand-in/"));
        ensure!(pointing.is_empty(), "these name npx's folder: {pointing:?}");
        let wired: serde_json::Value = serde_json::from_str(&home.read(".claude.json"))?;
        let program = wired["mcpServers"]["terret"]["command"].as_str().unwrap_or_default();
        let doctor = home.finish(home.command("env").args([program, "doctor"]), b"").success();
        ensure!(doctor.stdout.contains("answers MCP"), "{doctor}");
        Ok(())
    }

    /// Cargo takes a build of any commit of a git source for current. The dependencies' builds stay.
    fn forget_earlier_builds(&self) -> Result<()> {
        let prints = builds().join(if self.is_debug { "debug" } else { "release" }).join(".fingerprint");
        for entry in prints.read_dir().into_iter().flatten() {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with("terret-") {
                fs_err::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }

    fn cargo_install(&self, root: &str) -> Command {
        let mut install = cargo();
        install
            .arg("install")
            .args(self.is_debug.then_some("--debug"))
            .arg("--root")
            .arg(self.folder.join(root));
        install.arg("--target-dir").arg(builds()).current_dir(self.folder);
        install
    }
}

/// Checks each adapter's bundled samples. Then wires, searches, captures and recalls, with a scripted agent.
fn main_job(home: &TestHome) -> Result<()> {
    for harness in home.json(&["harness", "list"])["harnesses"].as_array().into_iter().flatten() {
        if let Some(id) = harness["id"].as_str().filter(|_| harness["verified"] != "documented") {
            let check = home.terret(&["harness", "check", id]).success();
            ensure!(!check.stdout.contains("no expected.json"), "{check}");
        }
    }
    StandIn::install(home);
    ClaudeSession::new(home, 1, "").turn("Store orders in Postgres", "Done");
    home.json(&["install", "claude", "codex"]);
    ensure!(home.json(&["search", "postgres"])["hits"][0]["turn"] == 1, "the search found nothing");
    let grant =
        "capture grant --harness claude --days 7 --all-projects --approval automatic --schedule off --start";
    home.json(&grant.split(' ').collect::<Vec<_>>());
    ensure!(home.json(&["sync"])["accepted"] == 1, "nothing was captured");
    let answer = McpClient::connect(home, json!({}))
        .call("get_work_context", json!({ "question": "orders in Postgres" }));
    ensure!(answer.to_string().contains("Orders are stored in Postgres"), "nothing was recalled: {answer}");
    home.json(&["uninstall", "--all"]);
    Ok(())
}
