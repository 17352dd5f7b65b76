//! Which files may support a record, and what is kept of them: a path and a hash.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sha2::{Digest as _, Sha256};
use terret_base::files::physical;
use terret_core::Host;
use terret_model::FileSource;

const SOURCE_BYTES: u64 = 64 << 20;

const SECRET_NAMES: &str = ".envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .git-credentials credentials \
    credentials.json secrets.json secrets.toml secrets.yaml secrets.yml id_rsa id_dsa id_ecdsa id_ed25519";
const SECRET_ENDINGS: [&str; 7] = [".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".tfvars"];

/// The file as a source, or why it cannot be one. `root` is the project's main checkout.
pub(crate) fn source(named: &Path, checkout: &Path, root: &Path, host: &Host) -> Result<FileSource, String> {
    let path = physical(named);
    let inside = inside(&path, checkout)?;
    // A short secret can be guessed from its hash.
    if holds_secrets(named) || holds_secrets(inside) {
        return Err("files of that name hold secrets".into());
    } else if is_ignored(inside, checkout, root, host) {
        return Err("git ignores it".into());
    }
    let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
    Ok(FileSource { path: parts.join("/"), hash: hash(&path, checkout)? })
}

/// A file that cannot be read from here. Its hash is empty until a machine that has it refreshes the record.
pub(crate) fn unseen(named: &Path) -> Result<FileSource, String> {
    let path = named.to_string_lossy().replace('\\', "/");
    match path.strip_prefix("./").unwrap_or(&path) {
        _ if holds_secrets(named) => Err("files of that name hold secrets".into()),
        path if path.starts_with(['/', '~']) || path.contains(':') => {
            Err("give it from the top of the project".into())
        }
        path => Ok(FileSource { path: path.to_owned(), hash: String::new() }),
    }
}

fn inside<'a>(path: &'a Path, checkout: &Path) -> Result<&'a Path, String> {
    path.strip_prefix(checkout).map_err(|_| format!("it lies outside the project `{}`", checkout.display()))
}

pub(crate) fn hash(path: &Path, checkout: &Path) -> Result<String, String> {
    let path = physical(path);
    inside(&path, checkout)?;
    let metadata = std::fs::metadata(&path).map_err(|cause| cause.to_string())?;
    if !metadata.is_file() || metadata.len() > SOURCE_BYTES {
        return Err(format!("it is not a regular file of at most {} MiB", SOURCE_BYTES >> 20));
    }
    let mut content = Vec::new();
    std::fs::File::open(&path)
        .and_then(|file| file.take(SOURCE_BYTES).read_to_end(&mut content))
        .map_err(|cause| cause.to_string())?;
    Ok(hex::encode(Sha256::digest(content)))
}

fn holds_secrets(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
        || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || SECRET_NAMES.split_whitespace().any(|secret| secret == name)
}

/// As git decides it: the nearest rule wins, and nothing comes back out of an ignored folder.
fn is_ignored(inside: &Path, checkout: &Path, root: &Path, host: &Host) -> bool {
    let mut rules = vec![
        rules_in(&users_ignore_file(host), checkout),
        rules_in(&root.join(".git/info/exclude"), checkout),
    ];
    let mut path = checkout.to_owned();
    inside.iter().any(|part| {
        rules.push(rules_in(&path.join(".gitignore"), &path));
        path.push(part);
        let mut verdicts = rules.iter().rev().map(|rules| rules.matched(&path, path.is_dir()));
        part == ".git"
            || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    })
}

fn rules_in(file: &Path, folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    if file.is_file() {
        // Git also passes over a line that it cannot use.
        builder.add(file);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn users_ignore_file(host: &Host) -> PathBuf {
    let folder = host.xdg_dir("XDG_CONFIG_HOME", ".config").join("git");
    let named_in = |config: PathBuf| {
        let text = std::fs::read_to_string(config).ok()?;
        let mut settings = text.lines().rev().filter_map(|line| line.split_once('='));
        let (_, value) = settings.find(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"))?;
        let value = value.split(['#', ';']).next()?.trim().trim_matches('"');
        Some(host.home().join(value.strip_prefix("~/").unwrap_or(value)))
    };
    [host.home().join(".gitconfig"), folder.join("config")]
        .into_iter()
        .find_map(named_in)
        .unwrap_or(folder.join("ignore"))
}
