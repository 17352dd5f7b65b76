//! One HTTP request, to one address.

use std::io::Cursor;
use std::time::Duration;

use terret_core::{Host, Obstacle, PrepareError};
use terret_http::Address;
use ureq::{Agent, Error, SendBody};

const ANSWER_LIMIT: u64 = 16 << 20;
const CONNECT_DEADLINE: Duration = Duration::from_secs(20);

pub(crate) struct Post {
    agent: Agent,
    url: String,
    key: Option<String>,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<String>,
    pub(crate) body: Vec<u8>,
}

impl Post {
    pub(crate) fn new(
        host: &Host,
        address: &Address,
        key: Option<String>,
        deadline: Duration,
    ) -> Result<Self, PrepareError> {
        let agent = terret_http::agent(host, address, [CONNECT_DEADLINE, deadline])
            .map_err(|why| PrepareError::blocked(Obstacle::Unreachable, why.cause, why.remedy))?;
        Ok(Self { agent, url: crate::address::chat_url(address), key })
    }

    /// The client blocks, so it has a thread of its own. If this future is dropped, that ends by the deadline.
    pub(crate) async fn send(self, body: String) -> Result<Answer, PrepareError> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        std::thread::Builder::new().spawn(move || drop(sender.send(self.exchange(body)))).map_err(
            |cause| {
                PrepareError::blocked(
                    Obstacle::Missing,
                    format!("cannot start a thread: {cause}"),
                    "try again later",
                )
            },
        )?;
        receiver.await.unwrap_or_else(|_| Err(PrepareError::Failed("the HTTP client failed".into())))
    }

    fn exchange(&self, body: String) -> Result<Answer, PrepareError> {
        let mut request =
            self.agent.post(&self.url).content_type("application/json").header("content-length", body.len());
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut body = Cursor::new(body);
        let response = request.send(SendBody::from_reader(&mut body));
        let mut response = response.map_err(|error| {
            if body.position() == 0 { before_sending(&error) } else { after_sending(&error) }
        })?;
        let retry_after =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()).map(Into::into);
        let body = response.body_mut().with_config().limit(ANSWER_LIMIT).read_to_vec();
        Ok(Answer {
            status: response.status().as_u16(),
            retry_after,
            body: body.map_err(|error| after_sending(&error))?,
        })
    }
}

/// Nothing can have been spent.
fn before_sending(error: &Error) -> PrepareError {
    let (cause, remedy) = match terret_http::is_untrusted(error) {
        true => ("no trusted https connection to the endpoint can be made", terret_http::TRUST_REMEDY),
        false => ("the endpoint cannot be reached", "check that its server runs, and the network and proxy"),
    };
    PrepareError::blocked(Obstacle::Unreachable, cause, remedy)
}

fn after_sending(error: &Error) -> PrepareError {
    match error {
        Error::Timeout(_) => PrepareError::Timeout,
        Error::BodyExceedsLimit(_) => {
            PrepareError::Failed(format!("the endpoint sent more than {} MiB", ANSWER_LIMIT >> 20))
        }
        _ => PrepareError::Failed("the endpoint gave no whole answer".into()),
    }
}
