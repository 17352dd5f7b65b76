use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

/// The most that a samples folder may hold.
const SIZE_LIMIT: u64 = 64 << 20;

/// Builds the folder at this path into the program, as [`Samples`].
///
/// Usually `terret_core::samples!("$CARGO_MANIFEST_DIR/samples")`.
#[macro_export]
macro_rules! samples {
    ($folder:tt) => {{
        use $crate::__include_dir as include_dir;
        static FOLDER: include_dir::Dir<'static> = include_dir::include_dir!($folder);
        $crate::Samples::__embedded(&FOLDER)
    }};
}

/// What the conformance suite checks an adapter against.
///
/// - `home/` holds session stores as they lie under a user's home on Linux. `X.sql` stands for the
///   SQLite file `X`.
/// - `expected.json` lists their turns.
/// - `more/NAME/` holds a further `home/` and `expected.json`, for stores that cannot share a home.
/// - `preparation.json` describes a home full of canaries, for an adapter that prepares.
/// - `bin/` holds scripts that join that home, as stand-ins for programs that cannot be installed.
#[derive(Debug, Clone, Default)]
pub struct Samples {
    files: BTreeMap<PathBuf, Cow<'static, [u8]>>,
}

impl Samples {
    /// Reads a folder of at most 64 MiB.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let (mut samples, mut folders, mut size) = (Self::default(), vec![PathBuf::new()], 0);
        while let Some(relative) = folders.pop() {
            for entry in fs_err::read_dir(folder.join(&relative))? {
                let entry = entry?;
                let (name, metadata) = (relative.join(entry.file_name()), entry.metadata()?);
                size += metadata.len();
                if size > SIZE_LIMIT {
                    let message = format!("`{}` holds more than {} MiB", folder.display(), SIZE_LIMIT >> 20);
                    return Err(io::Error::other(message));
                } else if metadata.is_dir() {
                    folders.push(name);
                } else if metadata.is_file() {
                    samples.files.insert(name, fs_err::read(entry.path())?.into());
                }
            }
        }
        Ok(samples)
    }

    #[doc(hidden)]
    pub fn __embedded(root: &'static include_dir::Dir<'static>) -> Self {
        let (mut samples, mut folders) = (Self::default(), vec![root]);
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            samples.files.extend(folder.files().map(|file| (file.path().to_owned(), file.contents().into())));
        }
        samples
    }

    /// The part below one folder.
    #[must_use]
    pub fn under(&self, folder: &str) -> Self {
        let inside =
            self.files.iter().filter_map(|(path, bytes)| Some((path.strip_prefix(folder).ok()?, bytes)));
        Self { files: inside.map(|(path, bytes)| (path.to_owned(), bytes.clone())).collect() }
    }

    /// These samples, and each further set in `more/NAME/`.
    pub fn sets(&self) -> Vec<Self> {
        let more = self.under("more");
        let names: BTreeSet<_> = more.files.keys().filter_map(|path| path.iter().next()?.to_str()).collect();
        [self.clone()].into_iter().chain(names.into_iter().map(|name| more.under(name))).collect()
    }

    /// One file's bytes.
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.files.get(Path::new(name)).map(AsRef::as_ref)
    }

    pub(crate) fn stand_ins(&self) -> impl Iterator<Item = (PathBuf, String)> {
        let scripts = self.files.iter().filter(|(name, _)| name.starts_with("bin"));
        scripts.map(|(name, bytes)| (name.clone(), String::from_utf8_lossy(bytes).into_owned()))
    }

    /// Writes what `home/` holds into this folder, with each SQLite file made from its dump.
    pub fn unpack_home(&self, home: &Path) -> io::Result<()> {
        self.under("home").files.iter().try_for_each(|(name, bytes)| unpack(&home.join(name), bytes))
    }
}

fn unpack(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    if path.extension().is_none_or(|extension| extension != "sql") {
        return fs_err::write(path, bytes);
    }
    let load = || {
        let connection = rusqlite::Connection::open(path.with_extension(""))?;
        // A dump is data. It must not reach other files.
        connection.set_limit(rusqlite::limits::Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF")?;
        connection.execute_batch(&String::from_utf8_lossy(bytes))
    };
    load().map_err(|cause| io::Error::other(format!("cannot load `{}`: {cause}", path.display())))
}
