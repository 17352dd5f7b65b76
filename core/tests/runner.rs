//! The runner against real processes that misbehave.
#![cfg(unix)]

use std::path::Path;
use std::time::Duration;

use terret_core::{Host, Invocation, Output, RunError, Runner};

const AMPLE: Duration = Duration::from_secs(60);

fn shell(script: &str) -> Invocation {
    Invocation::new("/bin/sh").args(["-c", script])
}

async fn run(home: &Path, deadline: Duration, invocation: Invocation) -> Result<Output, RunError> {
    let host = Host::new(home)
        .with_variable("PATH", "/usr/bin:/bin")
        .with_variable("API_KEY", "k")
        .with_variable("WANTED", "w");
    let result = Runner::new(&host, home.join("private")).job(deadline)?.run(invocation).await;
    assert_eq!(
        std::fs::read_dir(home.join("private")).expect("made by the job").count(),
        0,
        "private files remain"
    );
    result
}

/// A shell fragment that leaves a process which ignores SIGTERM and holds the FIFO `held` open.
const STUBBORN_GRANDCHILD: &str = "mkfifo ~/held; (trap '' TERM; exec 3<>~/held; : > ~/ready; exec sleep 600) & \
                                   while [ ! -e ~/ready ]; do sleep 0.01; done";

/// Reading a FIFO ends when its last writer is gone, so this returns only once the grandchild is dead.
async fn assert_grandchild_is_gone(home: &Path) {
    assert!(home.join("ready").exists(), "the grandchild never ran");
    let probe = shell("exec 4<>~/held 5<~/held 4>&-; cat <&5");
    assert!(run(home, AMPLE, probe).await.expect("the grandchild still holds the FIFO").success);
}

#[tokio::test]
async fn a_program_gets_an_empty_private_folder_and_only_allowed_variables() {
    let home = tempfile::tempdir().unwrap();
    let script = r#"ls -A; ls -ld .. | cut -c1-10; echo "[$API_KEY][$WANTED][$SET]"; cat"#;
    let invocation = shell(script).inherit(["WANTED"]).variable("SET", "s").stdin("input");
    assert_eq!(run(home.path(), AMPLE, invocation).await.unwrap().stdout, "drwx------\n[][w][s]\ninput");
}

#[tokio::test]
async fn what_a_finished_program_left_running_is_killed() {
    let home = tempfile::tempdir().unwrap();
    let output = run(home.path(), AMPLE, shell(&format!("{STUBBORN_GRANDCHILD}; echo done"))).await.unwrap();
    assert_eq!(output.stdout, "done\n");
    assert_grandchild_is_gone(home.path()).await;
}

#[tokio::test]
async fn the_deadline_kills_the_whole_group() {
    let home = tempfile::tempdir().unwrap();
    let hang = shell(&format!("trap '' TERM; {STUBBORN_GRANDCHILD}; sleep 600"));
    assert!(matches!(run(home.path(), Duration::from_secs(3), hang).await, Err(RunError::Timeout)));
    assert_grandchild_is_gone(home.path()).await;
}

#[tokio::test]
async fn a_flood_is_cut_off() {
    let home = tempfile::tempdir().unwrap();
    assert!(matches!(run(home.path(), AMPLE, shell("yes >&2")).await, Err(RunError::Flood)));
}

#[tokio::test]
async fn forbidden_output_ends_the_run() {
    let home = tempfile::tempdir().unwrap();
    let invocation = shell("echo a tool ran >&2; sleep 600").forbid_on_stderr("tool ran");
    assert!(matches!(run(home.path(), AMPLE, invocation).await, Err(RunError::Forbidden(_))));
    let invocation = shell("echo a tool ran; sleep 600").forbid_on_stdout("tool ran");
    assert!(matches!(run(home.path(), AMPLE, invocation).await, Err(RunError::Forbidden(_))));
}

#[tokio::test]
async fn a_program_that_ignores_a_large_input_still_ends() {
    let home = tempfile::tempdir().unwrap();
    let output = run(home.path(), AMPLE, shell("exit 3").stdin(vec![b'x'; 4 << 20])).await.unwrap();
    assert!(!output.success);
}
