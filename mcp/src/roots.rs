//! Which folder a call is about.
#![expect(deprecated, reason = "the protocol is phasing roots out, and clients still offer them")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use terret_base::files::physical;

const PATIENCE: Duration = Duration::from_secs(2);
const QUESTION: &str = "roots";

pub(crate) enum Folder {
    Known(PathBuf),
    /// From protocol 2026-07-28 a server sends no requests: it answers with a question, and is called again.
    AskClient(InputRequiredResult),
}

/// The working directory if it lies in one of the client's roots or there are none, or else the first root.
pub(crate) async fn project_folder(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
    cwd: &Path,
) -> Folder {
    let answer: Option<ListRootsResult> =
        if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
            None
        } else if context.protocol_version().is_none_or(|version| version.has_initialize()) {
            tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok().and_then(Result::ok)
        } else if let Some(responses) = &request.input_responses {
            responses.get(QUESTION).and_then(|response| serde_json::from_value(response.clone()).ok())
        } else {
            let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Folder::AskClient(InputRequiredResult::from_input_requests([question].into()));
        };
    let roots: Vec<PathBuf> =
        answer.iter().flat_map(|answer| &answer.roots).filter_map(|root| file_path(&root.uri)).collect();
    let cwd = physical(cwd);
    let is_in_a_root = roots.iter().any(|root| cwd.starts_with(physical(root)));
    Folder::Known(roots.into_iter().next().filter(|_| !is_in_a_root).unwrap_or(cwd))
}

fn file_path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path))
        .decode_utf8()
        .ok()?;
    // A Windows path is written `/C:/…`.
    [Some(&*path), path.strip_prefix('/')]
        .into_iter()
        .flatten()
        .map(PathBuf::from)
        .find(|path| path.is_absolute())
}
