//! `hook`, which a harness runs while the user waits.
//!
//! It starts before clap and the rest of a command's set-up. The work is done on a second thread, so
//! that this one can always answer in time, and exit with 0.

mod call;
mod input;

use std::io::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use terret_base::Base;
use terret_core::{Harness, HookCodec, Host, Moment, Registry};
use terret_hooks::log::{self, Line, Outcome};
use terret_hooks::{Gate, Responder};

pub(crate) use self::call::{Args, Call};
use super::history::start_refresh_of;

const DEADLINE: Duration = Duration::from_millis(900);
const DEADLINE_VARIABLE: &str = "TERRET_HOOK_DEADLINE_MS";

/// How long a line for `doctor` may take once the deadline has passed.
const LAST_WORDS: Duration = Duration::from_millis(80);

/// What the working thread tells the waiting one.
enum Report {
    /// What to print if nothing better follows.
    Answer(String),
    /// The base and the line for a hook that does not end in time.
    IfLate(Base, Line),
}

pub(crate) fn run(registry: Registry, call: Call) {
    // A panic's message can quote a prompt, and some harnesses pass stderr on.
    std::panic::set_hook(Box::new(|_| {}));
    let (start, host, (report, reports)) = (Instant::now(), Host::from_process().ok(), channel());
    let chosen =
        host.as_ref().and_then(|host| host.variable(DEADLINE_VARIABLE)?.to_str()?.parse::<u32>().ok());
    let deadline = chosen.map_or(DEADLINE, |milliseconds| Duration::from_millis(milliseconds.into()));
    // Without a thread there is no answer, which every harness takes for the empty one.
    let _ = std::thread::Builder::new().spawn(move || work(registry, host, &call, &report));

    let (mut answer, mut if_late) = (String::new(), None);
    let is_late = loop {
        match reports.recv_timeout(deadline.saturating_sub(start.elapsed())) {
            Ok(Report::Answer(better)) => answer = better,
            Ok(Report::IfLate(base, line)) => if_late = Some((base, line)),
            Err(cause) => break cause == std::sync::mpsc::RecvTimeoutError::Timeout,
        }
    };
    // A harness that has stopped listening needs no answer.
    let _ = std::io::stdout().write_all(answer.as_bytes()).and_then(|()| std::io::stdout().flush());
    if let Some((base, line)) = if_late.filter(|_| is_late) {
        let (done, wait) = channel();
        let _ = std::thread::Builder::new().spawn(move || done.send(log::append(&base, &line)));
        let _ = wait.recv_timeout(LAST_WORDS.max(deadline / 12));
    }
}

fn work(mut registry: Registry, host: Option<Host>, call: &Call, report: &Sender<Report>) {
    // Nobody listens after the deadline.
    let tell = |news| drop(report.send(news));
    let base = host.as_ref().and_then(|host| Base::resolve(host, call.base.as_deref()).ok());
    if let Some((host, base)) = host.as_ref().zip(base.as_ref())
        && crate::adapters::may_be_users(&registry, &call.harness)
    {
        registry = crate::adapters::add(registry, host, &base.user_folders(host)).0;
    }
    let harness = registry.find(&call.harness);
    let codec = harness.and_then(Harness::hooks);
    let event = codec.and_then(|codec| call.event_among(&codec.events()));
    codec.inspect(|codec| tell(Report::Answer(codec.encode(event.unwrap_or_default(), None))));

    let Some((host, base)) =
        host.zip(base).filter(|(host, base)| !terret_hooks::is_disabled(host) && base.exists())
    else {
        // Some harnesses report a hook that leaves its input unread.
        return drop(input::read());
    };
    let line = |outcome| Line {
        at: host.now(),
        harness: harness.map(|harness| harness.id().to_owned()),
        event: event.map(Into::into),
        outcome,
    };
    tell(Report::IfLate(base.clone(), line(Outcome::Late)));
    let payload = input::read();
    let outcome = match (harness.zip(codec).zip(event).filter(|_| call.is_understood), payload) {
        (None, _) => Some(Outcome::BadCommand),
        (_, None) => Some(Outcome::BadInput),
        (Some(((harness, codec), event)), Some(payload)) => {
            let hook = Hook { host: &host, base: &base, call, harness: harness.id(), codec, event };
            let act = || hook.act(&payload, &|text| tell(Report::Answer(codec.encode(event, Some(text)))));
            catch_unwind(AssertUnwindSafe(act)).unwrap_or(Some(Outcome::Crashed))
        }
    };
    // If the disk is full, the answer still stands.
    let _ = outcome.map(|outcome| log::append(&base, &line(outcome)));
}

struct Hook<'a> {
    host: &'a Host,
    base: &'a Base,
    call: &'a Call,
    harness: &'a str,
    codec: &'a dyn HookCodec,
    event: &'a str,
}

impl Hook<'_> {
    /// `None` where terret is not to act, and so leaves no trace.
    fn act(&self, payload: &serde_json::Value, on_text: &dyn Fn(&str)) -> Option<Outcome> {
        let Self { host, base, .. } = *self;
        let Some(mut events) = self.codec.decode(host, self.event, payload) else {
            return Some(Outcome::BadInput);
        };
        let Ok(settings) = base.settings() else { return Some(Outcome::BadSettings) };
        let gate = Gate { host, settings: &settings, workspaces: &self.call.workspaces };
        events.retain_mut(|event| gate.admit(&event.folder).map(|folder| event.folder = folder).is_some());

        let mut responder =
            Responder::new(base, host, &settings, self.harness, self.codec.capacity(self.event), on_text);
        events.iter().for_each(|event| responder.respond(event));
        if events.iter().any(|event| matches!(event.moment, Moment::TurnEnd | Moment::SessionEnd)) {
            start_refresh_of(base, host, &["--after-turn"]);
        } else if events.iter().any(|event| event.moment == Moment::BeforeCompaction) {
            // What is derived after it should know the turn that it interrupts.
            start_refresh_of(base, host, &[]);
        }
        (!events.is_empty()).then(|| responder.outcome())
    }
}
