//! The grants that the answers would make and end.

use terret_base::Home;
use terret_capture::{DOCUMENTS, Preparing, Terms};
use terret_history::History;

use super::answers::{Answers, CaptureAnswers, Documents, Mode};
use super::found::Found;
use crate::app::App;
use crate::commands::capture::{self, Offer, Wish};
use crate::error::Result;

/// One offer for each set of terms. Only grants that were made by hand, one by one, lead to several for sessions.
pub(super) fn offers(
    app: &App,
    history: &mut History,
    found: &Found,
    answers: &Answers,
) -> Result<Vec<Offer>> {
    if answers.mode != Some(Mode::Capture) {
        return Ok(Vec::new());
    }
    let own = &answers.capture;
    let mut shared =
        capture::terms(app, history, wish(own, (!own.all_projects).then(|| own.projects.clone())))?;
    shared.since = found.since.filter(|_| own.days.is_none()).unwrap_or(shared.since);

    let mut groups: Vec<(Terms, Vec<Home>)> = Vec::new();
    for home in app.named_homes(&own.harnesses)? {
        let terms = match found.grant(home.harness.id()) {
            Some(grant) => changed(&grant.terms, &shared, own, &found.earlier.capture),
            None => shared.clone(),
        };
        match groups.iter_mut().find(|(other, _)| *other == terms) {
            Some((_, homes)) => homes.push(home),
            None => groups.push((terms, vec![home])),
        }
    }
    let for_sessions =
        |(terms, homes): &(Terms, Vec<Home>)| Offer::for_sessions(app, history, homes, terms.clone());
    let mut offers = groups.iter().map(for_sessions).collect::<Result<Vec<_>>>()?;

    if let Some(Documents { folder, project }) = &own.documents {
        let project = project.as_ref().unwrap_or(folder).clone();
        let asked = capture::terms(app, history, Wish { days: 0, ..wish(own, Some(vec![project])) })?;
        let terms = match found.grant(DOCUMENTS) {
            Some(grant) => Terms {
                projects: asked.projects.clone(),
                ..changed(&grant.terms, &asked, own, &found.earlier.capture)
            },
            None => Terms { preparing: preparer_of_documents(&offers), ..asked },
        };
        offers.push(Offer::for_documents(app, history, folder.clone(), terms)?);
    }
    Ok(offers)
}

/// The ids of the grants that end. That of a harness which is not on this machine now was not asked about.
pub(super) fn ended(found: &Found, answers: &Answers) -> Vec<String> {
    let ends = |id: &String| match answers.mode {
        None => false,
        Some(Mode::SearchOnly) => true,
        Some(Mode::Capture) if id == DOCUMENTS => answers.capture.documents.is_none(),
        Some(Mode::Capture) => found.harness(id).is_some() && !answers.capture.harnesses.contains(id),
    };
    found.grants.iter().map(|grant| grant.harness.clone()).filter(ends).collect()
}

fn wish(answers: &CaptureAnswers, folders: Option<Vec<std::path::PathBuf>>) -> Wish {
    Wish {
        days: answers.days.unwrap_or(0),
        folders,
        approval: answers.approval,
        daily_calls: answers.daily_calls,
        daily_tokens: None,
        schedule_minutes: answers.schedule_minutes,
        preparing: Preparing::Own,
        skips_headless: false,
    }
}

/// An earlier grant's terms, which move only where an answer has changed.
fn changed(old: &Terms, asked: &Terms, now: &CaptureAnswers, before: &CaptureAnswers) -> Terms {
    let mut terms = old.clone();
    if now.days.is_some() {
        terms.since = asked.since;
    }
    if (now.all_projects, &now.projects) != (before.all_projects, &before.projects) {
        terms.projects = asked.projects.clone();
    }
    if now.approval != before.approval {
        terms.approval = asked.approval;
    }
    if now.schedule_minutes != before.schedule_minutes {
        terms.schedule_minutes = asked.schedule_minutes;
    }
    if now.daily_calls != before.daily_calls {
        terms.daily_calls = asked.daily_calls;
    }
    terms
}

/// Whatever prepares for the first harness that is signed in.
fn preparer_of_documents(offers: &[Offer]) -> Preparing {
    let grants = || offers.iter().flat_map(Offer::grants);
    let grant = grants().find(|grant| grant.account.is_some()).or_else(|| grants().next());
    grant.map_or(Preparing::Own, |grant| match &grant.terms.preparing {
        Preparing::Own => Preparing::Harness(grant.harness.clone()),
        other => other.clone(),
    })
}
