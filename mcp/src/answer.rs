use std::fmt::Display;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use terret_context::{Asker, Recall};
use terret_history::{History, LONG_RUN_BYTES, Patience};

use crate::Server;
use crate::tools::Call;

/// Why a call has no answer, in words for the model.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// An agent waits no longer for the index. A longer refresh goes on behind the answer.
const INDEX_PATIENCE: Duration = Duration::from_secs(3);

/// Of a long run, it waits only for the newest sessions.
const LONG_RUN_PATIENCE: Duration = Duration::from_millis(400);

impl Server {
    pub(crate) fn answer(
        &self,
        call: &Call,
        folder: &Path,
        meta: &JsonObject,
    ) -> Result<CallToolResult, Failure> {
        (self.on_call)();
        let mut asker = Asker::identify(&self.registry, &self.host, meta);
        asker.is_index_behind = !self.refresh()?;
        let history = History::open(&self.base, &self.host)?;
        let recall = || Recall::open(&self.base, &self.host, &history, folder, asker);
        Ok(match call {
            Call::Context(question) => {
                let recall = recall()?;
                let context = recall.context(question)?;
                // A full disk must not cost the agent its answer.
                let _ = recall.note_given(&context);
                result(&context)
            }
            Call::Inspect(references) => result(&references.inspect(&recall()?)?),
            Call::Update(update) => result(&self.update_memory(update, folder, meta)?),
            Call::Correct(correction) => result(&self.correct_claim(correction, &history, folder)?),
            Call::Graph(question) => result(&self.ask_graph(question, &history, folder)?),
            Call::Task(arguments) => result(&self.task_state(arguments, &history, folder, meta)?),
        })
    }

    /// Says whether history is now up to date.
    fn refresh(&self) -> terret_base::Result<bool> {
        let (server, (send, done), (announce, size)) = (self.clone(), mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let refresh = || {
                let homes = server.base.homes(&server.registry, &server.host)?;
                // Nobody listens once the wait is over.
                let progress = |_, total| announce.send(total).unwrap_or_default();
                History::open(&server.base, &server.host)?.refresh(
                    &homes,
                    Patience::UpTo(INDEX_PATIENCE),
                    &progress,
                )
            };
            let _ = send.send(refresh());
        });
        let deadline = Instant::now() + INDEX_PATIENCE;
        let is_long = size.recv_timeout(INDEX_PATIENCE).is_ok_and(|total| total > LONG_RUN_BYTES);
        let patience =
            if is_long { LONG_RUN_PATIENCE } else { deadline.saturating_duration_since(Instant::now()) };
        done.recv_timeout(patience).map_or(Ok(false), |refreshed| Ok(!refreshed?.is_elsewhere))
    }
}

/// The model can read a tool's error and mend its call; a protocol error is for the client.
pub(crate) fn failed(message: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(message.into())])
}

/// Works out an answer off the protocol's thread.
pub(crate) async fn blocking(
    work: impl FnOnce() -> Result<CallToolResult, Failure> + Send + 'static,
) -> CallToolResult {
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(result)) => result,
        Ok(Err(error)) => failed(format!("terret cannot answer: {error}")),
        Err(_) => failed("terret cannot answer: it met an internal error"),
    }
}

pub(crate) fn result(answer: &(impl Display + Serialize)) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(answer.to_string())]);
    result.structured_content = Some(serde_json::json!(answer));
    result
}
