//! The outbox, holds and the pause.

use serde::Deserialize;
use serde_json::json;

use crate::page::{Routes, json_of};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    id: String,
}

pub(super) fn add(routes: &mut Routes) {
    // Not `capture pending`: a page that nobody looks at must not count as having shown a payload.
    routes.get("pending", |app, _| {
        let history = app.history()?;
        let capture = app.capture(&history)?;
        Ok(json!({ "pending": capture.queued(false)?, "outsideGrant": capture.ungranted()? }))
    });
    for (route, command) in [
        ("payload/approve", &["approve"][..]),
        ("payload/reject", &["reject"]),
        ("hold/retry", &["retry"]),
        ("hold/skip", &["retry", "--skip"]),
    ] {
        routes.post(route, move |app, call| {
            json_of(app, &[&["capture"], command, &["--", &call.json::<Named>()?.id]].concat())
        });
    }
    routes.post("capture/pause", |app, _| json_of(app, &["capture", "pause"]));
    routes.post("capture/resume", |app, _| json_of(app, &["capture", "resume"]));
}
