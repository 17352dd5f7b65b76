//! What one file defines, imports and refers to. It holds names and line numbers, and no other source text.

use serde::{Deserialize, Serialize};

/// Raise this when a file would give another outline: every file is then parsed again.
pub(crate) const VERSION: &str = "2";

/// Starts the path of a method that is called on a value of unknown type.
pub(crate) const UNKNOWN: &str = "";

/// The name of an import that brings in all of a module.
pub(crate) const EVERYTHING: &str = "*";

/// Languages whose files can refer to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Family {
    Rust,
    Script,
    Python,
    Go,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    Rust,
    TypeScript,
    Tsx,
    JavaScript,
    Python,
    Go,
    /// It gives the name under which its folder is imported.
    Manifest(Family),
}

impl Format {
    pub(crate) fn of(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?.to_ascii_lowercase();
        Some(match name.rsplit_once('.')? {
            ("cargo", "toml") => Self::Manifest(Family::Rust),
            ("package", "json") => Self::Manifest(Family::Script),
            ("go", "mod") => Self::Manifest(Family::Go),
            (stem, "js") if stem.ends_with(".min") => return None,
            (_, "rs") => Self::Rust,
            (_, "ts" | "mts" | "cts") => Self::TypeScript,
            (_, "tsx") => Self::Tsx,
            (_, "js" | "jsx" | "mjs" | "cjs") => Self::JavaScript,
            (_, "py") => Self::Python,
            (_, "go") => Self::Go,
            _ => return None,
        })
    }

    pub(crate) fn family(self) -> Family {
        match self {
            Self::Rust => Family::Rust,
            Self::TypeScript | Self::Tsx | Self::JavaScript => Family::Script,
            Self::Python => Family::Python,
            Self::Go => Family::Go,
            Self::Manifest(family) => family,
        }
    }

    pub(crate) fn language(self) -> Option<&'static str> {
        match self {
            Self::Rust => Some("rust"),
            Self::TypeScript | Self::Tsx => Some("typescript"),
            Self::JavaScript => Some("javascript"),
            Self::Python => Some("python"),
            Self::Go => Some("go"),
            Self::Manifest(_) => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    File,
    Module,
    Function,
    Method,
    Type,
    Interface,
    Value,
    Macro,
}

impl Kind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Module => "module",
            Self::Function => "function",
            Self::Method => "method",
            Self::Type => "type",
            Self::Interface => "interface",
            Self::Value => "value",
            Self::Macro => "macro",
        }
    }

    pub(crate) fn has_methods(self) -> bool {
        matches!(self, Self::Type | Self::Interface)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// In a source file, the first is the file itself.
    pub(crate) definitions: Vec<Definition>,
    pub(crate) imports: Vec<Import>,
    pub(crate) references: Vec<Reference>,
    /// The name that a manifest declares, or a Go file's package.
    pub(crate) package: Option<String>,
    /// Why some or all of the file is missing.
    pub(crate) problem: Option<String>,
}

impl Outline {
    pub(crate) fn skipped(why: impl Into<String>) -> Self {
        Self { problem: Some(why.into()), ..Self::default() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) lines: (usize, usize),
    /// The definition that it stands in.
    pub(crate) parent: usize,
    /// The type that it belongs to, if it stands outside that type's own definition.
    pub(crate) owner: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    /// What the file calls it.
    pub(crate) name: String,
    /// The module, as it is written. Without one, `path` starts in the file itself.
    pub(crate) module: Option<String>,
    pub(crate) path: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Reference {
    /// The definition that it stands in.
    pub(crate) from: usize,
    pub(crate) line: usize,
    pub(crate) path: Vec<String>,
    /// It is called with a dot, so it may be a method.
    pub(crate) may_be_method: bool,
}
