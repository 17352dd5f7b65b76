use std::cell::OnceCell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::output::printable;

/// Quick work shows no bar.
const DELAY: Duration = Duration::from_millis(300);

/// A bar on stderr, if that is a terminal. It disappears when dropped.
pub(crate) struct Progress {
    label: &'static str,
    template: &'static str,
    shows_from: Instant,
    bar: OnceCell<ProgressBar>,
}

impl Progress {
    pub(crate) fn bytes(label: &'static str) -> Self {
        let template = "{prefix} {bar:30} {bytes} of {total_bytes}, {eta} left";
        Self { label, template, shows_from: Instant::now() + DELAY, bar: OnceCell::new() }
    }

    pub(crate) fn items(label: &'static str) -> Self {
        let template = "{prefix} {bar:30} {pos} of {len}";
        Self { label, template, shows_from: Instant::now() + DELAY, bar: OnceCell::new() }
    }

    /// For steps that each take long, so it shows at once.
    pub(crate) fn steps(label: &'static str) -> Self {
        let template = "{spinner} {prefix} {bar:20} {pos} of {len} {wide_msg}";
        Self { label, template, shows_from: Instant::now(), bar: OnceCell::new() }
    }

    pub(crate) fn set(&self, done: u64, total: u64) {
        if Instant::now() >= self.shows_from {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template(self.template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                let bar = ProgressBar::new(total).with_style(style).with_prefix(self.label);
                bar.enable_steady_tick(Duration::from_millis(120));
                bar
            });
            bar.set_position(done);
        }
    }

    pub(crate) fn say(&self, message: &str) {
        if let Some(bar) = self.bar.get() {
            bar.set_message(printable(message).replace('\n', " "));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
