//! The endpoint, against servers on the loopback interface.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::json;
use terret_core::{
    Account, Host, Installation, Launcher, Obstacle, PrepareError, Preparer as _, Reply, Request, Runner,
    Usage,
};
use terret_endpoint::{Endpoint, EndpointError};
use terret_fixtures::{ModelReply, StubModel, request_for};

fn host() -> Host {
    Host::new("/nowhere")
        .with_variable("LLM_KEY", "made-up\n")
        .with_time("2026-12-30T14:00:00Z".parse().unwrap())
}

fn at(url: &str) -> Endpoint {
    Endpoint::new(url, "small:1b", Some("LLM_KEY")).unwrap()
}

async fn account(endpoint: &Endpoint, host: &Host) -> Result<Account, PrepareError> {
    endpoint
        .account(Launcher::new(host, &Installation::at("/nowhere"), &Runner::new(host, "/nowhere")), None)
        .await
}

async fn ask(endpoint: &Endpoint, host: &Host, request: &Request) -> Result<Reply, PrepareError> {
    let (installation, runner) = (Installation::at("/nowhere"), Runner::new(host, "/nowhere"));
    endpoint
        .prepare(Launcher::new(host, &installation, &runner), &account(endpoint, host).await?, request)
        .await
}

/// A server that reads one request, and then has the connection.
fn serve(then: impl FnOnce(TcpStream) + Send + 'static) -> Endpoint {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = at(&format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        let mut reader = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        reader.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
        then(reader.into_inner());
    });
    endpoint
}

async fn failure_after(head: &str, body: &str) -> PrepareError {
    let response = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let endpoint = serve(move |mut stream| drop(stream.write_all(response.as_bytes())));
    ask(&endpoint, &host(), &request_for(None)).await.unwrap_err()
}

fn obstacle(error: &PrepareError) -> Option<Obstacle> {
    match error {
        PrepareError::Blocked { obstacle, .. } => Some(*obstacle),
        _ => None,
    }
}

#[test]
fn an_address_is_checked_and_has_one_spelling() {
    for (typed, url, is_local) in [
        ("http://127.0.0.1:8080", "http://127.0.0.1:8080/v1", true),
        (" HTTP://LocalHost:11434/v1/chat/completions/ ", "http://localhost:11434/v1", true),
        ("http://[::1]/chat/completions", "http://[::1]/chat/completions", true),
        ("https://localhost.example/api/v2/", "https://localhost.example/api/v2", false),
        ("https://127.0.0.1.example", "https://127.0.0.1.example/v1", false),
    ] {
        assert_eq!((at(typed).url.as_str(), at(typed).is_local()), (url, is_local));
        assert_eq!(at(url), at(typed));
    }
    for (url, model, key, error) in [
        ("localhost:8080", "m", None, EndpointError::Address),
        ("ftp://localhost", "m", None, EndpointError::Address),
        ("http://localhost:99999", "m", None, EndpointError::Address),
        ("https://me:pw@llm.example", "m", None, EndpointError::Credentials),
        ("https://llm.example/v1?key=k", "m", None, EndpointError::Credentials),
        ("http://llm.example", "m", Some("KEY"), EndpointError::KeyInTheClear),
        ("https://llm.example", "", None, EndpointError::Model),
        ("https://llm.example", "m", Some("gsk_madeUp123"), EndpointError::KeyVariable),
        ("https://llm.example", "m", Some(""), EndpointError::KeyVariable),
    ] {
        assert_eq!(Endpoint::new(url, model, key), Err(error), "{url}");
    }
}

#[tokio::test]
async fn the_account_changes_with_address_model_and_key() {
    let usual = at("https://llm.example");
    let first = account(&usual, &host()).await.unwrap();
    assert_eq!(first.label, "`small:1b` at llm.example, with the key in LLM_KEY");
    assert_eq!(first.variables, ["LLM_KEY"]);
    for (endpoint, host) in [
        (at("https://llm.example/v2"), host()),
        (Endpoint::new(&usual.url, "large", Some("LLM_KEY")).unwrap(), host()),
        (usual.clone(), host().with_variable("LLM_KEY", "another")),
    ] {
        assert_ne!(account(&endpoint, &host).await.unwrap().fingerprint, first.fingerprint);
    }
    for key in ["", "two\nlines"] {
        let refusal = account(&usual, &host().with_variable("LLM_KEY", key)).await.unwrap_err();
        assert_eq!(obstacle(&refusal), Some(Obstacle::Login));
    }
    let open = Endpoint::new("http://llm.example", "m", None).unwrap();
    assert_eq!(account(&open, &host()).await.unwrap().label, "`m` at llm.example, unencrypted");
    let edited =
        serde_json::from_value(json!({ "url": open.url, "model": "m", "keyVariable": "LLM_KEY" })).unwrap();
    assert!(account(&edited, &host()).await.unwrap_err().to_string().contains("only over https"));
}

#[tokio::test]
async fn it_asks_once_with_the_schema_and_no_tools_and_passes_a_proxy_by() {
    let (model, proxy) =
        (StubModel::start(|_| ModelReply::Say("{}".into())), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = host().with_variable("HTTP_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    drop(proxy);
    let request = request_for(Some("a-harnesss-model"));
    let reply = ask(&at(&model.url()), &host, &request).await.unwrap();
    assert_eq!(
        (reply.text.as_str(), reply.model.as_deref(), reply.usage),
        ("{}", Some("small:1b"), Usage::new(100, 0, 20))
    );

    let [sent] = &model.take_requests()[..] else { panic!("it did not ask once") };
    assert_eq!((sent.path.as_str(), sent.credential.as_str()), ("/v1/chat/completions", "Bearer made-up"));
    assert_eq!(sent.body["response_format"]["json_schema"]["schema"], request.schema);
    assert!(sent.contains("Sum up.") && sent.contains("Use Postgres.") && sent.tools().is_empty());
}

#[tokio::test]
async fn a_failure_has_its_kind_and_quotes_nothing() {
    let said = json!({ "error": { "message": "PRIVATE" } }).to_string();
    let completion =
        |message, finish| json!({ "choices": [{ "message": message, "finish_reason": finish }] }).to_string();
    for (head, body, kind, words) in [
        ("401 PRIVATE", said.clone(), Some(Obstacle::Login), "rejected the login"),
        ("404 No", said.clone(), Some(Obstacle::Unreachable), "does not know the model"),
        ("429 No", said.clone(), Some(Obstacle::Quota), "quota"),
        ("503 Loading", said.clone(), Some(Obstacle::Unreachable), "unavailable"),
        ("400 No", said.clone(), None, "refused the request"),
        (
            "400 No",
            json!({ "error": { "type": "exceed_context_size_error" } }).to_string(),
            Some(Obstacle::Unreachable),
            "context",
        ),
        ("200 OK", "<html>PRIVATE".into(), None, "no chat completion"),
        ("200 OK", completion(json!({ "content": "PRIVATE" }), "length"), None, "cut off"),
        ("200 OK", completion(json!({ "content": "{}", "tool_calls": [{}] }), "stop"), None, "call a tool"),
        ("200 OK", " ".repeat(17 << 20), None, "more than 16 MiB"),
        ("PRIVATE", String::new(), None, "no whole answer"),
    ] {
        let error = failure_after(head, &body).await;
        assert!(obstacle(&error) == kind && error.to_string().contains(words), "{head}: {error:?}");
        assert!(!format!("{error:?}").contains("PRIVATE"));
    }
}

#[tokio::test]
async fn a_quota_lifts_when_the_server_says() {
    for (header, end) in [
        ("90", Some("2026-12-30T14:01:30Z")),
        ("Wed, 30 Dec 2026 18:00:00 GMT", Some("2026-12-30T18:00:00Z")),
        ("soon", None),
    ] {
        let error = failure_after(&format!("429 No\r\nRetry-After: {header}"), "").await;
        assert_eq!(error.lifts_at().map(|end| end.to_string()).as_deref(), end);
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let other = StubModel::start(|_| ModelReply::Say("{}".into()));
    let error =
        failure_after(&format!("307 Moved\r\nlocation: {}/v1/chat/completions", other.url()), "").await;
    assert!(error.to_string().contains("does not follow"), "{error}");
    assert!(other.take_requests().is_empty());
}

#[tokio::test]
async fn nothing_is_spent_where_no_connection_is_made() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let without_tls = std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        drop(stream.read_to_end(&mut Vec::new()));
    });
    let error = ask(&at(&format!("https://{address}")), &host(), &request_for(None)).await.unwrap_err();
    assert!(obstacle(&error).is_some() && error.to_string().contains("https"), "{error}");

    without_tls.join().unwrap();
    let error = ask(&at(&format!("http://{address}")), &host(), &request_for(None)).await.unwrap_err();
    assert!(obstacle(&error).is_some() && error.to_string().contains("cannot be reached"), "{error}");
}

#[tokio::test]
async fn a_silent_server_is_left_at_the_deadline() {
    let mut request = request_for(None);
    request.deadline = Duration::from_secs(3);
    let silent = serve(|mut stream| drop(stream.read(&mut [0])));
    assert_eq!(ask(&silent, &host(), &request).await.unwrap_err(), PrepareError::Timeout);
}

#[test]
fn a_call_that_is_dropped_holds_nothing_up() {
    let (asked, was_asked) = tokio::sync::oneshot::channel();
    let silent = serve(move |stream| asked.send(stream).unwrap());
    let (host, request) = (host(), request_for(None));
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let mut stream = runtime.block_on(async {
        tokio::select! {
            outcome = ask(&silent, &host, &request) => panic!("it ended by itself: {outcome:?}"),
            stream = was_asked => stream.unwrap(),
        }
    });
    drop(runtime);
    stream.set_nonblocking(true).unwrap();
    let is_open = stream.read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock);
    assert!(is_open, "the runtime waited for the call's deadline");
}
