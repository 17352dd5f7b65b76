//! Tells the MCP tools whose records they serve, and in which project.

use std::sync::Arc;

use axum::http::HeaderMap;
use terret_hub::Hub;
use terret_mcp::{Failure, Visit, Visitor};
use terret_memory::Memory;
use terret_model::hub::{HubProject, PROJECT_HEADERS};
use terret_model::{ProjectRef, clean_label};

use crate::caller::Caller;
use crate::projects::Projects;
use crate::serve::State;

/// The most projects that an error lists.
const LISTED: usize = 30;

pub(crate) struct Guest {
    pub(crate) state: Arc<State>,
    pub(crate) caller: Caller,
    /// The project that the request's headers name.
    pub(crate) project: Option<ProjectRef>,
}

pub(crate) fn project_in(headers: &HeaderMap) -> Option<ProjectRef> {
    let [id, origin_hash, label] =
        PROJECT_HEADERS.map(|name| Some(headers.get(name)?.to_str().ok()?.to_owned()));
    let label =
        clean_label(&percent_encoding::percent_decode_str(&label.unwrap_or_default()).decode_utf8_lossy());
    Some(ProjectRef { id: id?, label, origin_hash })
}

impl Visitor for Guest {
    fn is_read_only(&self) -> bool {
        self.caller.is_read_only
    }

    fn visit(&self, named: Option<&str>, adds: bool) -> Result<Visit, Failure> {
        let (host, owner) = (self.state.host.clone(), &self.caller.owner);
        let mut hub = Hub::served(self.state.database.connection()?, owner);
        let projects = Projects { hub: &hub, owner, now: host.now() };
        let (known, mut shared) = projects.visible()?;
        // The headers come from the folder in which the agent runs, and outrank the model's word.
        let mut project = match (&self.project, named) {
            (Some(here), _) => Some(here.check_envelope().map(|()| as_known(here, &known))?),
            (None, Some(name)) => Some(by_name(name, &known)?),
            (None, None) if adds => return Err(unknown("name the `project`", &known)),
            (None, None) => None,
        };
        if let Some(project) = project.as_mut().filter(|_| adds) {
            *project = projects.ensure(self.project.as_ref().unwrap_or(project))?;
            shared = projects.visible()?.1;
        }
        hub.show(shared);
        let (secret, harness) = (self.caller.secret.clone().into(), self.caller.harness.clone());
        Ok(Visit { memory: Memory::served(hub), host, secret, project, harness })
    }
}

fn reference(project: &HubProject) -> ProjectRef {
    ProjectRef {
        id: project.id.clone(),
        label: project.label.clone(),
        origin_hash: project.origin_hashes.first().cloned(),
    }
}

fn as_known(here: &ProjectRef, known: &[HubProject]) -> ProjectRef {
    let by_origin =
        known.iter().find(|own| here.origin_hash.iter().any(|hash| own.origin_hashes.contains(hash)));
    by_origin
        .or_else(|| known.iter().find(|own| own.ids.contains(&here.id)))
        .map_or_else(|| here.clone(), reference)
}

fn by_name(name: &str, known: &[HubProject]) -> Result<ProjectRef, Failure> {
    let name = clean_label(name.trim_end_matches(['/', '\\'])).to_lowercase();
    let named: Vec<HubProject> =
        known.iter().filter(|own| own.label.to_lowercase() == name || own.id == name).cloned().collect();
    match &named[..] {
        [only] => Ok(reference(only)),
        [] => Err(unknown("the hub has no project of that name", known)),
        _ => Err(format!(
            "several projects have that name; give one of these ids: {}",
            Vec::from_iter(named.iter().map(|own| &*own.id)).join(", ")
        )
        .into()),
    }
}

fn unknown(lead: &str, known: &[HubProject]) -> Failure {
    let labels: Vec<&str> = known.iter().take(LISTED).map(|own| &*own.label).collect();
    format!("{lead}. Its projects are {}", serde_json::json!(labels)).into()
}
