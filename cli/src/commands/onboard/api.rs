//! The wizard's API, under `/api/onboard/`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use terret_history::History;
use terret_ui::Call;

use super::answers::Answers;
use super::found::Found;
use super::hub::{Choosing, Credentials};
use super::progress::{self, Progress};
use super::review::Proposal;
use super::runs::{self, Run};
use super::start::Start;
use super::wiring::Wiring;
use super::{Args, Asker, how_to_follow};
use crate::app::App;
use crate::commands::{install, ui};
use crate::error::{CliError, Result};
use crate::output::Out;
use crate::page::{Routes, json_of};

type Handler = fn(&Wizard, &App, &Call) -> Result<Value>;

struct Wizard {
    args: Args,
    asker: Asker,
    /// Stdout holds one JSON value already.
    is_quiet: bool,
    visit: Mutex<Visit>,
}

#[derive(Default)]
struct Visit {
    /// Looking runs each harness's program, which is too slow for every tick of a box.
    found: Option<Arc<Found>>,
    /// Start carries out the latest review, and only when it is named by its number.
    review: Option<(Arc<Found>, Proposal)>,
    reviews: u32,
    /// The reference of the latest Start in this page.
    started: Option<String>,
}

pub(super) fn routes(app: &App, args: Args, asker: Asker) -> Routes {
    let wizard = Arc::new(Wizard { args, asker, is_quiet: app.out.wants_json(), visit: Mutex::default() });
    let bound = |handler: Handler| {
        let wizard = wizard.clone();
        move |app: &App, call: &Call| handler(&wizard, app, call)
    };
    let mut routes = ui::routes(app);
    routes.intercept(before_the_first_index);
    routes.get("onboard/setup", bound(Wizard::setup));
    routes.get("onboard/folder", folder);
    routes.post("onboard/hub", bound(Wizard::hub));
    routes.post("onboard/preview", bound(Wizard::preview));
    routes.post("onboard/review", bound(Wizard::review));
    routes.post("onboard/start", bound(Wizard::start));
    routes.get("onboard/progress", bound(Wizard::progress));
    routes.post("onboard/pause", |app, _| json_of(app, &["capture", "pause"]));
    routes.post("onboard/resume", bound(Wizard::resume));
    routes.post("onboard/helpful", bound(Wizard::helpful));
    routes
}

/// The dashboard's routes index as they read, and the user has yet to say what is left out.
fn before_the_first_index(app: &App, route: &str) -> Result<Option<Value>> {
    if !runs::all(app)?.is_empty()
        || (app.base.exists() && History::open(&app.base, &app.host)?.totals()?.sessions > 0)
    {
        return Ok(None);
    } else if route == "status" {
        return Ok(Some(
            json!({ "base": { "name": app.base.name(), "path": app.base.path().to_string_lossy() } }),
        ));
    }
    Err(CliError::new("nothing is indexed yet").hint("go through the wizard first"))
}

/// A typed folder as a physical one, so that a misspelling shows at once.
fn folder(app: &App, call: &Call) -> Result<Value> {
    let typed = PathBuf::from(call.query("path").ok_or_else(|| CliError::usage("no folder is named"))?);
    // The page knows nothing of the folder in which terret was started.
    let from_home = app.host.clone().with_cwd(app.host.home()).absolute(typed);
    let folder = install::workspace(app, &from_home).map_err(|_| {
        CliError::new(format!("there is no folder `{}`", app.out.path(&from_home))).hint("check its spelling")
    })?;
    Ok(json!({ "folder": folder }))
}

impl Wizard {
    fn visit(&self) -> MutexGuard<'_, Visit> {
        self.visit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn setup(&self, app: &App, _: &Call) -> Result<Value> {
        let mut visit = self.visit();
        let found = visit.look(app)?;
        let (answers, shown_run) = match &visit.started {
            Some(run) => (found.earlier.clone(), Some(run.clone())),
            None => (
                self.args.flags.over(app, &found, found.earlier.clone())?,
                runs::active(app)?.filter(|_| !self.args.new),
            ),
        };
        Ok(json!({
            "found": serde_json::to_value(&*found).map_err(CliError::new)?,
            "answers": answers,
            "home": app.host.home().to_string_lossy(),
            "base": app.base.path().to_string_lossy(),
            "baseFlag": app.base_flag(),
            "insideAgent": self.asker == Asker::Agent,
            "abandon": self.args.abandon && visit.started.is_none(),
            "shownRun": shown_run,
            "lastRun": runs::find(app, None)?.map(|run| run.reference),
        }))
    }

    /// Connects or disconnects, and gives what is found afterwards.
    fn hub(&self, app: &App, call: &Call) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Asked {
            connect: Option<Credentials>,
        }
        let (asked, mut visit): (Asked, _) = (call.json()?, self.visit());
        visit.review = None;
        let done = Choosing { app, asker: self.asker, abandons: self.args.abandon }.by_page(asked.connect)?;
        Ok(json!({ "done": done, "found": serde_json::to_value(&*visit.look(app)?).map_err(CliError::new)? }))
    }

    /// Checks the answers, and gives the configs' diffs. It writes nothing and reads no session.
    fn preview(&self, app: &App, call: &Call) -> Result<Value> {
        let (answers, mut visit): (Answers, _) = (call.json()?, self.visit());
        let found = visit.found.clone().map_or_else(|| visit.look(app), Ok)?;
        Ok(json!(Wiring::plan(app, &found, &answers.checked(app, &found)?)?))
    }

    fn review(&self, app: &App, call: &Call) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Asked {
            answers: Answers,
            /// Only these exclusions end. The page does not know of one that was added elsewhere meanwhile.
            #[serde(default)]
            unticked: Vec<PathBuf>,
        }
        let (Asked { mut answers, unticked }, mut visit) = (call.json()?, self.visit());
        visit.review = None;
        let found = visit.look(app)?;
        answers.exclude.extend(found.earlier.exclude.iter().filter(|own| !unticked.contains(own)).cloned());
        let proposal = Proposal::make(app, &found, answers, self.asker)?;
        let mut report = proposal.json();
        visit.reviews += 1;
        report["review"] = json!(visit.reviews);
        visit.review = Some((found, proposal));
        Ok(report)
    }

    fn start(&self, app: &App, call: &Call) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Asked {
            review: u32,
            #[serde(default)]
            abandon: bool,
        }
        let (asked, mut visit): (Asked, _) = (call.json()?, self.visit());
        let is_latest = asked.review == visit.reviews;
        let (found, proposal) = visit.review.take_if(|_| is_latest).ok_or_else(|| {
            CliError::new("that review is out of date, so nothing was started").hint("review again")
        })?;
        let start = Start { found: &found, proposal: &proposal, asker: self.asker, abandons: asked.abandon };
        let run = start.run(app, |_| Ok(()))?;
        (visit.started, visit.found) = (Some(run.reference.clone()), None);
        if !self.is_quiet {
            // A terminal that has gone is no reason to leave the backfill unstarted.
            let _ = Out::new(false, &app.host).line(format!("Started. {}", how_to_follow(app, &run)));
        }
        progress::launch_the_rest(app, &proposal)?;
        Ok(json!({ "run": run.reference }))
    }

    fn progress(&self, app: &App, call: &Call) -> Result<Value> {
        Ok(json!(Progress::of(app, &run(app, call)?, self.asker)?))
    }

    fn resume(&self, app: &App, _: &Call) -> Result<Value> {
        progress::go_on(app, self.asker).map(|()| json!({}))
    }

    fn helpful(&self, app: &App, call: &Call) -> Result<Value> {
        runs::mark_helpful(app, &mut run(app, call)?, self.asker).map(|()| json!({}))
    }
}

impl Visit {
    fn look(&mut self, app: &App) -> Result<Arc<Found>> {
        Ok(self.found.insert(Arc::new(Found::look(app)?)).clone())
    }
}

fn run(app: &App, call: &Call) -> Result<Run> {
    runs::find(app, call.query("run"))?.ok_or_else(|| CliError::new("there has been no Start"))
}
