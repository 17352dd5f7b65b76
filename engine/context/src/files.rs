//! The files and symbols that a text names, and the files that git sees as changed.

use std::io::Read as _;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use terret_core::Host;
use terret_model::{Record, Source};

/// In a checkout where git takes longer, recall does without.
const GIT_PATIENCE: Duration = Duration::from_secs(1);
const GIT_BYTES: u64 = 1 << 20;

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "`'\"()[]<>,;?!".contains(c)).map(|word| {
        word.trim_end_matches(|c: char| c.is_ascii_digit() && word.contains(':') || c == ':' || c == '.')
    })
}

/// The words that may be paths: those with a folder, an ending or a leading dot, without a line number.
pub(crate) fn file_names(text: &str) -> impl Iterator<Item = &str> {
    names(text).filter(|word| {
        (word.contains(['/', '.']) || word.ends_with("file"))
            && word.contains(char::is_alphabetic)
            && *word != "file"
    })
}

/// The words that are spelled as only code is: `snake_case`, `camelCase` or `a::b`.
pub(crate) fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let has_hump = |word: &str| {
        word.as_bytes()
            .windows(3)
            .any(|run| run[..2].iter().all(u8::is_ascii_lowercase) && run[2].is_ascii_uppercase())
    };
    names(text).filter(move |word| {
        !word.contains('/') && (word.trim_matches('_').contains('_') || word.contains("::") || has_hump(word))
    })
}

/// Whether one path ends in the other.
pub(crate) fn may_be_same(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|path| Path::new(path.trim_start_matches("./")));
    a.ends_with(b) || b.ends_with(a)
}

/// A record's source files.
pub(crate) fn source_files(record: &Record) -> impl Iterator<Item = &str> {
    record
        .sources
        .iter()
        .filter_map(|source| if let Source::File(file) = source { Some(&*file.path) } else { None })
}

/// Its source files, and the words of its entities and statement that may be paths.
pub(crate) fn files_of(record: &Record) -> impl Iterator<Item = &str> {
    source_files(record)
        .chain(record.entities.iter().chain([&record.statement]).flat_map(|text| file_names(text)))
}

/// The files that differ from the last commit, or are new. Without git there are none.
#[expect(clippy::disallowed_methods, reason = "the runner needs an async runtime, which recall never starts")]
pub(crate) fn changed(checkout: &Path, host: &Host) -> Option<Vec<String>> {
    let mut git = Command::new(host.find_program("git").filter(|_| checkout.join(".git").exists())?);
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "-z"]);
    git.args(["--no-renames", "--untracked-files=all", "--ignore-submodules=all"]);
    let inherited = ["PATH", "XDG_CONFIG_HOME", "SYSTEMROOT"].map(|name| Some((name, host.variable(name)?)));
    git.current_dir(checkout).env_clear().env("HOME", host.home()).envs(inherited.into_iter().flatten());
    let mut child = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (stdout, (send, printed)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        stdout?.take(GIT_BYTES).read_to_end(&mut bytes).ok()?;
        send.send(bytes).ok()
    });
    let printed = printed.recv_timeout(GIT_PATIENCE);
    let _ = (child.kill(), child.wait());
    Some(
        String::from_utf8_lossy(&printed.ok()?)
            .split('\0')
            .filter_map(|line| Some(line.get(3..)?.to_owned()))
            .collect(),
    )
}
