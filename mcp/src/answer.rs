use std::fmt::Display;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use terret_context::{Asker, Budget, ContextError, Recall};
use terret_history::{History, Patience};

use crate::Server;
use crate::tools::{Call, Question, References};

/// An agent waits no longer for the index. A longer refresh goes on behind the answer.
const INDEX_PATIENCE: Duration = Duration::from_secs(4);

impl Server {
    pub(crate) fn answer(
        &self,
        call: &Call,
        folder: &Path,
        meta: &JsonObject,
    ) -> Result<CallToolResult, ContextError> {
        let mut asker = Asker::identify(&self.registry, &self.host, meta);
        asker.is_index_behind = !self.refresh()?;
        let history = History::open(&self.base, &self.host)?;
        let recall = Recall::open(&self.base, &self.host, &history, folder, asker)?;
        Ok(match call {
            Call::Context(Question { question, budget }) => {
                result(&recall.context(question, budget.map_or(Ok(Budget::CONTEXT), Budget::new)?)?)
            }
            Call::Inspect(References { references, budget }) => {
                result(&recall.inspect(references, budget.map_or(Ok(Budget::INSPECTION), Budget::new)?)?)
            }
        })
    }

    /// Says whether history is now up to date.
    fn refresh(&self) -> terret_base::Result<bool> {
        let (server, (send, done)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let refresh = || {
                let homes = server.base.homes(&server.registry, &server.host)?;
                History::open(&server.base, &server.host)?.refresh(
                    &homes,
                    Patience::UpTo(INDEX_PATIENCE),
                    &|_, _| {},
                )
            };
            // Nobody listens once the wait is over.
            let _ = send.send(refresh());
        });
        done.recv_timeout(INDEX_PATIENCE).map_or(Ok(false), |refreshed| Ok(!refreshed?.is_elsewhere))
    }
}

fn result(answer: &(impl Display + Serialize)) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(answer.to_string())]);
    result.structured_content = Some(serde_json::json!(answer));
    result
}
