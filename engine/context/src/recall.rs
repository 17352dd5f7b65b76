//! Answers a question: gathers the candidates, and fills one page with them.

use std::cmp::Reverse;

use terret_memory::Search;
use terret_model::Record;
use terret_text::Query;
use terret_text::fence::one_line;

use crate::budget::{Room, cost};
use crate::files::{files_of, source_files};
use crate::question::Checked;
use crate::rank::Ranked;
use crate::{
    Choice, Context, ContextError, Coverage, Cut, Detail, Mode, NOTICE, Question, Recall, RecordCard,
    Searched, TurnCard, unsigned,
};

const FILES: usize = 12;

/// Set aside for the counts and the cursor, which are known only once the cards are chosen.
const COVERAGE_TOKENS: usize = 25;

const NO_MATCH: &str = "Nothing matches well. That does not prove that it never came up: try other words.";

/// All that an answer and its later pages are drawn from, in order.
pub struct Candidates<'a> {
    pub(crate) request: Checked<'a>,
    pub(crate) records: Vec<Ranked>,
    pub(crate) is_reranked: bool,
    turns: Vec<TurnCard>,
    searched: Searched,
    cut: Cut,
}

impl Recall<'_> {
    /// The records and past turns that best match a question, as far as the budget goes.
    pub fn context(&self, question: &Question) -> Result<Context, ContextError> {
        self.answer(&self.candidates(question)?)
    }

    /// The first half of [`context`](Self::context), for a caller who has the records reordered.
    pub fn candidates<'a>(&self, asked: &'a Question) -> Result<Candidates<'a>, ContextError> {
        let request = asked.check(self.host)?;
        let question = Query::parse_question(&asked.question, self.host)?;
        let extra = Some(Query::parse_verbatim(&asked.query.join(" "))?).filter(|extra| !extra.is_vague());
        let (mut records, mut turns, mut searched, mut cut) =
            (Vec::new(), Vec::new(), Searched::default(), Cut::default());
        if self.across_projects || self.project.id.is_some() {
            let project = self.searched_project();
            (searched.records, searched.history) =
                (self.memory.count_in(project)?, request.takes_turns() && self.machine.is_some());
            let days: Vec<_> = question.dates().spans().collect();
            let has_subject = !question.is_vague() || !days.is_empty();
            let queries: Vec<&Query> = has_subject.then_some(&question).into_iter().chain(&extra).collect();
            if asked.mode == Mode::Inventory {
                records = self.listed_records(&request, |_| true, &mut cut)?;
            } else if !question.is_vague() || extra.is_some() {
                let search = Search { question: &question, extra: extra.as_ref(), project, is_loose: true };
                records = self.matching_records(&request, search, &mut searched, &mut cut)?;
            } else if !days.is_empty() {
                let is_of_the_days = |record: &Record| {
                    record
                        .occurred_at
                        .is_some_and(|at| days.iter().any(|span| span.contains(&at.as_second())))
                };
                records = self.listed_records(&request, is_of_the_days, &mut cut)?;
            }
            if let Some(history) = self.history().filter(|_| searched.history && !queries.is_empty()) {
                turns = self.matching_turns(history, &request, &queries, !records.is_empty(), &mut cut)?;
            }
        }
        Ok(Candidates { request, records, is_reranked: false, turns, searched, cut })
    }

    /// The page that the request's cursor names, or the first. Items are taken whole or not at all.
    pub fn answer(&self, candidates: &Candidates) -> Result<Context, ContextError> {
        let request = &candidates.request;
        let (first_record, first_turn) = self.start_of_page(candidates)?;
        let (ranked, turns) = (&candidates.records[first_record..], &candidates.turns[first_turn..]);
        let cards =
            ranked.iter().take(request.limit).map(|item| self.chosen_card(item, request.asked.detail));
        let mut cards = cards.collect::<Result<Vec<_>, _>>()?;
        let mut context = self.frame(candidates);
        let mut room = Room {
            tokens: request.budget.saturating_sub(cost(&context) + COVERAGE_TOKENS),
            cards: request.limit,
        };

        if request.asked.include_background && request.asked.cursor.is_none() {
            let mut background = self.background()?;
            background
                .retain(|item| cards.iter().all(|card| Some(&card.reference) != item.reference.as_ref()));
            let mut quarter = Room { tokens: room.tokens / 4, cards: usize::MAX };
            room.tokens -= quarter.tokens;
            context.background = quarter.take(&mut background);
            context.coverage.cut.budget += background.len();
            room.tokens += quarter.tokens;
        }
        // Records come first, but leave a third for turns until those have had their chance.
        let reserved = Room { tokens: room.tokens / 3, cards: room.cards / 3 };
        context.records = room.take_leaving(reserved, &mut cards);
        if context.records.is_empty() {
            context.records = room.take(&mut cards);
        }
        context.turns = room.take(&mut turns.to_vec());
        context.records.extend(room.take(&mut cards));

        let (shown, coverage) = (&ranked[..context.records.len()], &mut context.coverage);
        coverage.omitted = ranked.len() - shown.len() + turns.len() - context.turns.len();
        *(if room.cards == 0 { &mut coverage.cut.limit } else { &mut coverage.cut.budget }) +=
            coverage.omitted;
        for item in shown {
            coverage.areas.entry(item.record.area.as_str()).and_modify(|count| count.shown += 1);
        }
        // A model's order cannot be had again, and a page that holds nothing would only repeat.
        if coverage.omitted > 0 && room.cards < request.limit && !candidates.is_reranked {
            let next = (first_record + shown.len(), first_turn + context.turns.len());
            coverage.cursor = self
                .purpose(candidates, next)
                .map(|purpose| self.signer.sign(&format!("{}.{}", next.0, next.1), &purpose));
        }
        context.files = self.files_pointed_at(shown, &context.turns);
        // The best were chosen, but a change of mind must stand above what it changed.
        context.turns.sort_by_key(|turn| Reverse(turn.at));
        while cost(&context) > request.budget
            && (context.files.pop().is_some() || context.coverage.areas.pop_last().is_some())
        {}
        Ok(context)
    }

    /// The answer before any card is chosen.
    fn frame(&self, candidates: &Candidates) -> Context {
        let mut coverage = Coverage {
            searched: candidates.searched,
            across_projects: self.across_projects,
            budget: candidates.request.budget,
            cut: candidates.cut,
            reranked: candidates.is_reranked,
            replica: self.replica,
            index_behind: self.asker.is_index_behind,
            note: (candidates.records.is_empty() && candidates.turns.is_empty()).then_some(NO_MATCH),
            ..Coverage::default()
        };
        for item in &candidates.records {
            coverage.areas.entry(item.record.area.as_str()).or_default().matched += 1;
        }
        let (base, project) = (self.name.clone(), self.project.clone());
        let (records, turns, background, files) = Default::default();
        Context { notice: NOTICE, base, project, records, turns, background, files, coverage }
    }

    fn chosen_card(&self, item: &Ranked, detail: Detail) -> terret_base::Result<RecordCard> {
        let card = match detail {
            Detail::Compact => self.record_card(&item.record)?,
            Detail::Full => self.full_card(&item.record)?,
        };
        let card = RecordCard { choice: Choice::new(&item.why, item.score), ..card };
        self.with_links(card, &item.record, &item.copies)
    }

    /// How many records and turns the earlier pages held.
    fn start_of_page(&self, candidates: &Candidates) -> Result<(usize, usize), ContextError> {
        let Some(cursor) = candidates.request.asked.cursor.as_deref().map(str::trim) else {
            return Ok((0, 0));
        };
        let start = || {
            let (records, turns) = unsigned(cursor).split_once('.')?;
            let start = (records.parse().ok()?, turns.parse().ok()?);
            self.signer.verify(cursor, &self.purpose(candidates, start)?).map(|_| start)
        };
        start().ok_or(ContextError::Cursor)
    }

    /// What a cursor is signed for: the request, and the items given so far, so that none is skipped or repeated.
    fn purpose(&self, candidates: &Candidates, (records, turns): (usize, usize)) -> Option<String> {
        let records: Vec<_> = candidates.records.get(..records)?.iter().map(|item| &item.record.id).collect();
        let turns: Vec<_> = candidates.turns.get(..turns)?.iter().map(|card| &card.reference).collect();
        Some(
            serde_json::json!([
                candidates.request.asked,
                self.project.id,
                self.across_projects,
                records,
                turns
            ])
            .to_string(),
        )
    }

    /// Of this project: the records' source files, the files of the checkout that they name, and those that the turns changed.
    fn files_pointed_at(&self, records: &[Ranked], turns: &[TurnCard]) -> Vec<String> {
        let is_in_checkout = |name: &&str| {
            !name.contains("..")
                && std::path::Path::new(name).is_relative()
                && self.checkout().is_some_and(|checkout| checkout.join(name).is_file())
        };
        let own = records.iter().map(|item| &item.record).filter(|record| record.project == self.project.id);
        let of_records =
            own.flat_map(|record| source_files(record).chain(files_of(record).filter(is_in_checkout)));
        let of_turns = turns.iter().flat_map(|card| card.changed.iter().map(String::as_str));
        let mut seen = std::collections::HashSet::new();
        of_records.chain(of_turns).filter(|file| seen.insert(*file)).take(FILES).map(one_line).collect()
    }
}
