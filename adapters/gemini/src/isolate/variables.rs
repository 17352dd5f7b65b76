//! The variables that Gemini CLI would see: the shell's, and those in the user's `.env` file.

use std::collections::BTreeMap;
use std::path::Path;

use terret_core::{Account, Launcher};

pub(super) type Variables = BTreeMap<String, String>;

/// The `wanted` variables with their values, and the names of those that come from the shell.
pub(super) fn read(
    launcher: Launcher,
    agreed: Option<&Account>,
    wanted: impl Fn(&str) -> bool,
) -> (Variables, Vec<String>) {
    let mut variables = env_file(&launcher.installation.home);
    variables.retain(|name, _| wanted(name));
    let mut names = launcher.account_variables(agreed, &wanted);
    names.retain(|name| wanted(name));
    let value = |name: &String| Some((name.clone(), launcher.host.variable(name)?.to_str()?.to_owned()));
    variables.extend(names.iter().filter_map(value));
    (variables, names)
}

/// Gemini CLI reads only the first file that it finds.
fn env_file(home: &Path) -> Variables {
    let files = [home.join(".env"), home.with_file_name(".env")];
    let text = files.iter().find_map(|path| terret_core::jsonl::read_document(path).ok());
    text.unwrap_or_default().lines().filter_map(assignment).collect()
}

/// Parsed here, since Rust's dotenv crates expand `$NAME` from the process and Node's does not.
fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim();
    let quoted = ['"', '\'', '`'].into_iter().find_map(|quote| value.strip_prefix(quote)?.split_once(quote));
    let value = quoted.map_or_else(|| value.split('#').next().unwrap_or_default().trim(), |(inner, _)| inner);
    (!value.is_empty()).then(|| (name.trim().to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_lose_their_quotes_and_comments() {
        let value = |line| assignment(line).map(|(name, value)| format!("{name}:{value}"));
        assert_eq!(value("export A = 'x#$y' # mine").as_deref(), Some("A:x#$y"));
        assert_eq!(value("A=x=y # mine\r").as_deref(), Some("A:x=y"));
        assert_eq!([value("A="), value("text")], [None, None]);
    }
}
