//! The first line that a program prints: a manifest's fields, and what it does in code.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use terret_manifest::{Manifest, SessionFiles};

use crate::AdapterError;

const PROTOCOL: u32 = 1;

pub(crate) struct Declaration {
    pub(crate) manifest: Manifest,
    pub(crate) read: Option<Read>,
    pub(crate) prepare: Option<Prepare>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Read {
    /// Without it, the program is asked for its transcripts before every search.
    pub(crate) files: Option<SessionFiles>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prepare {
    #[serde(default)]
    pub(crate) variables: Vec<String>,
}

impl Declaration {
    pub(crate) fn parse(declared: &Value, program: &Path) -> Result<Self, AdapterError> {
        let mut fields = declared.as_object().cloned().unwrap_or_default();
        if fields.remove("protocol") != Some(PROTOCOL.into()) {
            return Err(AdapterError::Declaration(format!("this terret speaks `\"protocol\": {PROTOCOL}`")));
        }
        let (read, prepare) = (take(&mut fields, "read")?, take(&mut fields, "prepare")?);
        fields.insert("manifest".into(), 1.into());
        // Samples lie beside the program itself, not beside a link to it.
        let program = std::fs::canonicalize(program).unwrap_or_else(|_| program.to_owned());
        let manifest = Manifest::from_json(&fields.into(), program.parent().unwrap_or(&program));
        Ok(Self {
            manifest: manifest.map_err(|error| AdapterError::Declaration(error.to_string()))?,
            read,
            prepare,
        })
    }
}

fn take<T: DeserializeOwned>(fields: &mut Map<String, Value>, name: &str) -> Result<Option<T>, AdapterError> {
    serde_json::from_value(fields.remove(name).unwrap_or_default())
        .map_err(|error| AdapterError::Declaration(format!("in `{name}`, {error}")))
}
