//! Turns a thread's records into turns.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_core::jsonl::{Checkpoint, Line, Stop, parse};
use terret_core::native_id::is_uuid;
use terret_core::{Lineage, SessionInfo, Transcript, Turn, TurnSink, Usage, digest};

use super::draft::Draft;
use super::human::{self, UserMessage};
use super::record::{self, Attribution, Goal, Item, Kind, Payload, Record, TokenInfo, text_parts};

/// All that carries over from one turn to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct State {
    thread: String,
    parent: Option<String>,
    cwd: Option<String>,
    model: Option<String>,
    effort: Option<String>,
    /// The key of the last turn that stands, from which a turn without an id derives its own.
    last_key: String,
    goal_key: Option<String>,
    total_tokens: u64,
    review: Option<Review>,
}

/// A `/review` in progress. Nothing in it is the human's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Review {
    Entered,
    Prompted,
}

struct Task {
    id: Option<String>,
}

pub(super) struct Parser<'a> {
    sink: &'a mut dyn TurnSink,
    state: State,
    is_resumed: bool,
    has_meta: bool,
    /// Held back until the first turn, because the flat format names its folder late.
    unsent_info: Option<SessionInfo>,
    task: Option<Task>,
    open: Option<Draft>,
    /// The goal's turn, between the tasks that work on it.
    goal: Option<Draft>,
    /// The keys of the human turns that stand, for rollbacks.
    keys: Vec<String>,
    /// Where the open task or turn began, if that was in the live file.
    start: Option<Checkpoint<State>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(thread: &Transcript, sink: &'a mut dyn TurnSink) -> Self {
        let state = State { thread: thread.id.clone(), ..State::default() };
        Self { is_resumed: false, has_meta: false, ..Self::resume(thread, state, sink) }
    }

    pub(super) fn resume(thread: &Transcript, state: State, sink: &'a mut dyn TurnSink) -> Self {
        let mut info = SessionInfo::new(&state.thread);
        info.title.clone_from(&thread.title);
        let (task, open, goal, keys, start) = Default::default();
        Self {
            sink,
            state,
            is_resumed: true,
            has_meta: true,
            unsent_info: Some(info),
            task,
            open,
            goal,
            keys,
            start,
        }
    }

    pub(super) fn enter_live_file(&mut self) {
        self.start = None;
    }

    /// Reports the open turn, and returns the place from which a later read can go on.
    pub(super) fn finish(mut self, end: u64) -> Option<Checkpoint<State>> {
        if self.has_meta {
            // There may be no turn to report: only the title changed, or everything was reverted.
            self.send_info().ok()?;
        }
        let checkpoint = match (&self.task, &self.open) {
            (None, None) => Some(Checkpoint { offset: end, state: self.state.clone() }),
            _ => self.start.take(),
        };
        self.close(self.task.is_none());
        checkpoint
    }

    pub(super) fn take(&mut self, record: &Record, line: &Line) -> Result<(), Stop> {
        let payload = &record.payload;
        if self.state.review.is_some() && self.is_part_of_review(payload) {
            return Ok(());
        }
        match record.kind {
            // Later ones are a parent's, copied into a fork.
            Kind::Meta if !self.has_meta => return self.meta(&line.text),
            Kind::TurnContext => self.turn_context(payload),
            Kind::Event => return self.event(record, line.offset),
            Kind::FlatItem if payload.kind == "message" => return self.flat_message(payload, line.offset),
            Kind::FlatItem | Kind::ResponseItem => self.tool_traffic(payload),
            Kind::Meta | Kind::Ignored | Kind::Unknown => {}
        }
        Ok(())
    }

    /// Without tasks, a line that cannot be read may have been a prompt, whose answer is not this turn's.
    pub(super) fn damage(&mut self) {
        if self.task.is_none() && self.open.as_ref().is_some_and(Draft::has_report) {
            self.close(true);
        }
    }

    fn is_part_of_review(&mut self, payload: &Payload) -> bool {
        match payload.item.as_ref().map_or(payload.kind, |item| item.kind) {
            "ExitedReviewMode" | "exited_review_mode" => self.state.review = None,
            "UserMessage" | "user_message" => self.state.review = Some(Review::Prompted),
            // Codex died during the review, and this is the next piece of work.
            "task_started" if self.state.review == Some(Review::Prompted) => {
                self.state.review = None;
                return false;
            }
            _ => {}
        }
        true
    }

    fn meta(&mut self, line: &str) -> Result<(), Stop> {
        let (Some(meta), Some(info)) = (record::meta(line), &mut self.unsent_info) else { return Ok(()) };
        if meta.source.get("subagent").or(meta.source.get("internal")).is_some() {
            return Err(Stop::Unwanted);
        }
        self.has_meta = true;
        if let Some(id) = meta.id {
            (self.state.thread, info.native_id) = (id.clone(), id);
        }
        (self.state.parent, info.parent) = (meta.forked_from_id.clone(), meta.forked_from_id);
        (self.state.cwd, info.cwd) = (meta.cwd.clone(), meta.cwd);
        (info.branch, info.origin) = (meta.git.branch, meta.git.repository_url);
        info.started_at = meta.timestamp;
        info.headless = meta.source == "exec";
        Ok(())
    }

    fn turn_context(&mut self, context: &Payload) {
        self.state.cwd = parse(context.cwd).or(self.state.cwd.take());
        self.state.model = parse(context.model).or(self.state.model.take());
        self.state.effort = parse(context.effort);
    }

    fn event(&mut self, record: &Record, offset: u64) -> Result<(), Stop> {
        let (event, at) = (&record.payload, || record.time());
        match (event.kind, &event.item) {
            ("task_started", _) => self.start_task(event, offset)?,
            ("task_complete", _) => self.end_task(event.error.is_none()),
            ("turn_aborted", _) => self.end_task(false),
            ("user_message", _) if matches!(parse(event.message_kind), None | Some("plain")) => {
                self.user_message(&parse::<String>(event.message).unwrap_or_default(), at(), offset)?;
            }
            ("item_completed", Some(item @ Item { kind: "UserMessage", .. })) => {
                self.user_message(&text_parts(item.content, "\n"), at(), offset)?;
            }
            ("entered_review_mode", _) | ("item_completed", Some(Item { kind: "EnteredReviewMode", .. })) => {
                self.end_task(self.task.is_none());
                self.state.review = Some(Review::Entered);
            }
            ("thread_rolled_back", _) => self.roll_back(parse(event.num_turns).unwrap_or(0))?,
            // One that names a turn was set by the model.
            ("thread_goal_updated", _) if event.turn_id.is_none() => {
                self.set_goal(parse(event.goal), at())?
            }
            ("token_count", _) => self.count_tokens(parse(event.info)),
            ("agent_message", _) => {
                let text: String = parse(event.message).unwrap_or_default();
                self.with_open(|draft| draft.say(&text, parse(event.phase), parse(event.delivery), at()));
            }
            ("item_completed", Some(item)) => self.with_open(|draft| match item.kind {
                "AgentMessage" => {
                    draft.say(&text_parts(item.content, ""), parse(item.phase), parse(item.delivery), at())
                }
                "Plan" => draft.plan(&parse::<String>(item.text).unwrap_or_default(), at()),
                _ => draft.tools.item(item),
            }),
            _ => {}
        }
        Ok(())
    }

    fn flat_message(&mut self, message: &Payload, offset: u64) -> Result<(), Stop> {
        let text = text_parts(message.content, "\n");
        match parse(message.role) {
            Some("user") if human::is_flat_context(&text) => {
                if let (None, Some(info), Some(cwd)) =
                    (&self.state.cwd, &mut self.unsent_info, human::flat_cwd(&text))
                {
                    (self.state.cwd, info.cwd) = (Some(cwd.into()), Some(cwd.into()));
                }
            }
            Some("user") => self.user_message(&text, None, offset)?,
            Some("assistant") => self.with_open(|draft| draft.say(&text, None, None, None)),
            _ => {}
        }
        Ok(())
    }

    fn tool_traffic(&mut self, item: &Payload) {
        let Some(draft) = &mut self.open else { return };
        match item.kind {
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                draft.saw_tool_call();
                draft.tools.call(item, self.state.cwd.as_deref());
            }
            "function_call_output" | "custom_tool_call_output" => {
                draft.turn.answers.extend(draft.tools.output(item))
            }
            _ => {}
        }
    }

    fn start_task(&mut self, event: &Payload, offset: u64) -> Result<(), Stop> {
        // A task that is still open here was cut short by a crash.
        self.close(self.task.is_none());
        self.start = Some(Checkpoint { offset, state: self.state.clone() });
        self.task = Some(Task { id: parse(event.turn_id) });
        let trigger =
            parse::<Attribution>(event.turn_attribution).and_then(|attribution| attribution.turn_trigger);
        if trigger.as_deref() == Some("goal") {
            self.open = self.goal.take();
            if self.open.is_none() && self.state.goal_key.is_some() && self.is_resumed {
                return Err(Stop::ReachesBack);
            }
        }
        Ok(())
    }

    fn end_task(&mut self, ended_well: bool) {
        self.close(ended_well);
        self.task = None;
    }

    fn user_message(&mut self, text: &str, at: Option<Timestamp>, offset: u64) -> Result<(), Stop> {
        if self.task.is_none() {
            self.close(true);
            self.start = Some(Checkpoint { offset, state: self.state.clone() });
        }
        let (typed, answers) = match UserMessage::classify(text) {
            UserMessage::Typed(typed) => (typed, Vec::new()),
            UserMessage::Answers(answers) => (String::new(), answers),
            UserMessage::Automatic => return Ok(()),
        };
        if self.open.is_none() {
            let (key, lineage) = self.identify(text);
            self.keys.push(key.clone());
            self.state.last_key.clone_from(&key);
            self.open = Some(self.draft(key, lineage, at)?);
        }
        self.with_open(|draft| {
            draft.steer(&typed);
            draft.turn.answers.extend(answers);
        });
        Ok(())
    }

    /// A new turn's key. Ids that a migration invents (`rollout-4`) are passed over, so that the key
    /// is the same before and after it.
    fn identify(&self, text: &str) -> (String, Lineage) {
        let State { thread, parent, last_key, .. } = &self.state;
        let id = self.task.as_ref().and_then(|task| task.id.as_deref());
        match (id.filter(|id| is_uuid(id)), parent) {
            // Ids sort by time, and a turn from before the fork existed is a copy.
            (Some(id), Some(parent)) if id < thread.as_str() => (format!("{parent}:{id}"), Lineage::Copied),
            (Some(id), _) => (format!("{thread}:{id}"), Lineage::Own),
            _ => (digest([thread, last_key, text.trim()]), self.unmarked_lineage()),
        }
    }

    fn unmarked_lineage(&self) -> Lineage {
        if self.state.parent.is_some() { Lineage::Unknown } else { Lineage::Own }
    }

    fn draft(&mut self, key: String, lineage: Lineage, at: Option<Timestamp>) -> Result<Draft, Stop> {
        self.send_info()?;
        let mut turn = Turn::new(key, "");
        (turn.lineage, turn.at) = (lineage, at);
        Ok(Draft::new(turn))
    }

    fn set_goal(&mut self, goal: Option<Goal>, at: Option<Timestamp>) -> Result<(), Stop> {
        let Some(goal) = goal else { return Ok(()) };
        let key = digest([&self.state.thread, &goal.objective, &goal.created_at.to_string()]);
        // The same event also reports a pause or progress.
        if self.state.goal_key.replace(key.clone()).as_ref() == Some(&key) {
            return Ok(());
        }
        let has_task = self.task.is_some();
        if !has_task {
            self.close(true);
        }
        if self.open.is_none() {
            self.open = Some(self.draft(key, self.unmarked_lineage(), at)?);
        }
        self.with_open(|draft| {
            draft.turn.steer(goal.objective.trim());
            draft.is_goal = true;
        });
        if !has_task {
            self.close(false);
        }
        Ok(())
    }

    fn roll_back(&mut self, turns: usize) -> Result<(), Stop> {
        if self.is_resumed {
            return Err(Stop::ReachesBack);
        }
        self.end_task(self.task.is_none());
        for key in self.keys.split_off(self.keys.len().saturating_sub(turns)) {
            self.goal.take_if(|goal| goal.turn.key == key);
            self.sink.rewind(&key);
        }
        self.state.last_key = self.keys.last().cloned().unwrap_or_default();
        Ok(())
    }

    fn count_tokens(&mut self, info: Option<TokenInfo>) {
        let Some(TokenInfo { total_token_usage: total, last_token_usage: last }) = info else { return };
        // The same count is often written twice.
        if std::mem::replace(&mut self.state.total_tokens, total.total_tokens) != total.total_tokens {
            self.with_open(|draft| {
                draft.turn.usage +=
                    Usage::new(last.input_tokens, last.cached_input_tokens, last.output_tokens);
            });
        }
    }

    fn with_open(&mut self, action: impl FnOnce(&mut Draft)) {
        if let Some(draft) = &mut self.open {
            action(draft);
        }
    }

    fn close(&mut self, ended_well: bool) {
        let Some(mut draft) = self.open.take() else { return };
        draft.turn.model.clone_from(&self.state.model);
        draft.turn.thinking.clone_from(&self.state.effort);
        if draft.is_goal {
            let (turn, paused) = draft.pause(ended_well);
            self.goal = Some(paused);
            self.sink.turn(turn);
        } else {
            self.sink.turn(draft.finish(ended_well));
        }
    }

    fn send_info(&mut self) -> Result<(), Stop> {
        let declined = self.unsent_info.take().is_some_and(|info| self.sink.session(info).is_break());
        if declined { Err(Stop::Unwanted) } else { Ok(()) }
    }
}
