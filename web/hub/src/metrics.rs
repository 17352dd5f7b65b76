//! What Prometheus reads. No label names a user, a key or a project.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Vec<(&'static str, String)>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    connections: Family<Labels<1>, Gauge>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let seconds = Family::new_with_constructor(
            (|| Histogram::new(exponential_buckets(0.001, 2.5, 10))) as fn() -> _,
        );
        let mut own = Self {
            registry: Registry::with_prefix("terret"),
            requests: Family::default(),
            seconds,
            connections: Family::default(),
        };
        own.registry.register("requests", "Requests answered", own.requests.clone());
        own.registry.register("request_seconds", "How long they took", own.seconds.clone());
        own.registry.register("database_connections", "Connections of the pool", own.connections.clone());
        own
    }

    pub(crate) fn note(&self, route: &'static str, status: u16, took: Duration) {
        self.requests.get_or_create(&vec![("route", route.to_owned()), ("status", status.to_string())]).inc();
        self.seconds.get_or_create(&[("route", route)]).observe(took.as_secs_f64());
    }

    pub(crate) fn text(&self, load: [u32; 2]) -> String {
        for (state, count) in ["open", "busy"].into_iter().zip(load) {
            self.connections.get_or_create(&[("state", state)]).set(count.into());
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }
}
