//! Runs the targets in `fuzz/`, which lies outside the workspace because it is built with flags of its own.

use anyhow::Result;

use crate::{promises, run_to_end, workspace};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these targets [default: all]
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    /// Build without optimisation, which is quicker and tries fewer inputs
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let listed = String::from_utf8(promises::tool("fuzz")?.arg("list").output()?.stdout)?;
    let all: Vec<String> = listed.lines().map(Into::into).collect();
    anyhow::ensure!(!all.is_empty(), "cargo-fuzz found no target");
    for target in if options.targets.is_empty() { &all } else { &options.targets } {
        let (corpus, seeds) = (format!("fuzz/corpus/{target}"), format!("fuzz/seeds/{target}"));
        fs_err::create_dir_all(workspace().join(&corpus))?;
        let mut fuzz = promises::tool("fuzz")?;
        // The workspace has no unsafe code, and without a sanitiser the stable toolchain will do.
        fuzz.args(["run", "--sanitizer=none", "--codegen-units=16"]).args(options.debug.then_some("--dev"));
        fuzz.args([target, &corpus]).args(workspace().join(&seeds).exists().then_some(&seeds));
        fuzz.args([
            "--",
            "-timeout=20",
            "-print_final_stats=1",
            &format!("-max_total_time={}", options.seconds),
        ]);
        run_to_end(fuzz.current_dir(workspace()))?;
    }
    Ok(())
}
