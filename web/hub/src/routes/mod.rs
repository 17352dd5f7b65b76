//! The routes under `/v1`.

mod account;
mod feed;
mod payloads;
mod profile;
mod records;
mod sharing;

use axum::http::Method;

use crate::api::Api;
use crate::caller::Need::{Reading, TheUser, Writing};

pub(crate) fn api() -> Api {
    let [get, post, delete] = [Method::GET, Method::POST, Method::DELETE]
        .map(|method| move |path, need| (method.clone(), path, need));
    Api::default()
        .with(get("/v1/connection", Reading), account::identity, "Who the key is, what the hub can do, and the release that it recommends")
        .with(post("/v1/turns", Reading), payloads::holdings, "The accepted ranges that hold any of these turns")
        .with(post("/v1/payloads", Writing), payloads::accept, "Store a payload. The same again gives the same receipt, and another for the same turns is a conflict")
        .with(post("/v1/payloads/force", Writing), payloads::force, "Store a payload in place of those that it names")
        .with(get("/v1/receipts/{id}", Reading), payloads::receipt, "The turns that a receipt covers")
        .with(post("/v1/profile/observations", Writing), profile::observe, "Store the signals that some sessions show")
        .with(get("/v1/profile", Reading), profile::profile, "How the user works with agents")
        .with(get("/v1/records", Reading), records::list, "The user's records and those shared with them, the last stored first")
        .with(post("/v1/records", Writing), records::add, "Add a record")
        .with(get("/v1/records/{id}", Reading), records::show, "One record, with its earlier versions if it is the user's")
        .with(delete("/v1/records/{id}", TheUser), records::purge, "Erase a record for good")
        .with(post("/v1/changes", Writing), records::change, "Review or correct a record. A stale versionId gets 409, outdated")
        .with(post("/v1/import", TheUser), records::import, "Store records and ranges from another memory")
        .with(post("/v1/erasures", Writing), records::erase, "Erase sessions or projects. A harness's key erases only what came from that harness")
        .with(get("/v1/projects", Reading), sharing::projects, "The projects that the user may read")
        .with(post("/v1/projects/links", TheUser), sharing::link, "Make one project of two. Only the shares of the second go on")
        .with(get("/v1/shares", Reading), sharing::shares, "What the user shares")
        .with(post("/v1/shares", TheUser), sharing::share, "Let a team recall a project's approved records")
        .with(delete("/v1/shares", TheUser), sharing::unshare, "End that")
        .with(post("/v1/feed", Reading), feed::feed, "What has changed since a cursor")
        .with(get("/v1/export", Reading), feed::export, "All that the hub keeps of the user, page by page")
        .with(delete("/v1/user", TheUser), account::delete, "Erase all the user's data. Their name, keys and teams stay")
}
