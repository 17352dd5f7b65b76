use serde_json::json;
use terret_base::{Setting, TaskBudget, keys};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, notice};

const KEYS: &str = "\
Keys:
  recall.across_projects       true|false           An agent in one project may recall from the others
  recall.on_prompt             true|false           Hooks add strong matches to each prompt
  recall.model                 DIR|off              A sentence model, with which records match by meaning
  guidance.decision_alignment  true|false           Agents say when a proposal meets an earlier decision
  guidance.growth_feedback     true|false           Agents coach toward goals that you have stated
  task.budget                  300 to 1500          The most tokens in which a task's items come back
  documents.folder             DIR|off              The folder that `capture files` takes, once granted
  profile.name                 NAME                 Your name in documents; put ; between spellings
  graph.tools                  true|false           Agents get tools that read the code graph
  update.automatic             true|false           `sync` installs the version that the hub recommends
  capture.aliases              true|false           Private names reach the hub only as aliases
  capture.model.HARNESS        NAME|inherit         The model that prepares, such as a cheaper one
  capture.reasoning.HARNESS    medium|high|inherit  How hard it thinks, in Codex";

const NAME_CHARACTERS: usize = 400;

pub(super) const ALIASES_NOTE: &str = "other machines and people will see only aliases; the names stay in this base's dictionary, so keep a backup of it";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the settings, and the file that holds them
    Show,
    /// Change one setting (for history.exclude, use `project exclude`)
    #[command(after_help = KEYS)]
    Set {
        /// One of the keys below
        key: String,
        /// Its new value
        value: String,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    if let Command::Set { key, value } = command {
        let setting = setting(app, key, value.trim())?;
        let is_folder = matches!(setting, Setting::DocumentsFolder(_));
        let is_guidance = matches!(setting, Setting::DecisionAlignment(_) | Setting::GrowthFeedback(_));
        app.base.set(setting)?;
        is_folder.then(|| super::capture::after_folder_change(app)).transpose()?;
        is_guidance.then(|| super::install::rewrite_guidance(app)).transpose()?;
    }
    let (settings, out) = (app.base.settings()?, &app.out);
    let by_harness = |pairs: Vec<(&str, serde_json::Value)>| {
        serde_json::Map::from_iter(pairs.into_iter().map(|(name, value)| (name.to_owned(), value)))
    };
    let models = by_harness(settings.capture_models().map(|(name, model)| (name, json!(model))).collect());
    let levels = by_harness(settings.capture_reasoning().map(|(name, level)| (name, json!(level))).collect());
    let name = Some(settings.profile_names().collect::<Vec<_>>().join("; ")).filter(|name| !name.is_empty());
    let guidance = settings.guidance();
    let report = json!({
        "history": { "exclude": settings.excluded_folders(), "refreshMinutes": settings.refresh_minutes() },
        "recall": { "acrossProjects": settings.recalls_across_projects(), "onPrompt": settings.recalls_on_prompt(), "model": settings.recall_model() },
        "capture": { "aliases": settings.uses_aliases(), "model": models, "reasoning": levels },
        "guidance": { "decisionAlignment": guidance.decision_alignment, "growthFeedback": guidance.growth_feedback },
        "task": { "budget": settings.task_budget() },
        "documents": { "folder": settings.documents_folder() },
        "profile": { "name": name },
        "graph": { "tools": settings.serves_graph_tools() },
        "update": { "automatic": settings.updates_automatically() },
        "homes": settings.extra_homes(),
    });
    out.report(&report, || {
        out.line(Line::of(DIM, format!("# {}", out.path(&app.base.settings_path()))))?;
        out.line(format!("history.exclude = {:?}", settings.excluded_folders()))?;
        out.line(format!("history.refresh_minutes = {}", settings.refresh_minutes().unwrap_or(0)))?;
        out.line(format!("recall.across_projects = {}", settings.recalls_across_projects()))?;
        out.line(format!("recall.on_prompt = {}", settings.recalls_on_prompt()))?;
        settings
            .recall_model()
            .iter()
            .try_for_each(|folder| out.line(format!("recall.model = {folder:?}")))?;
        out.line(format!("guidance.decision_alignment = {}", guidance.decision_alignment))?;
        out.line(format!("guidance.growth_feedback = {}", guidance.growth_feedback))?;
        out.line(format!("task.budget = {}", settings.task_budget()))?;
        out.line(format!("graph.tools = {}", settings.serves_graph_tools()))?;
        out.line(format!("update.automatic = {}", settings.updates_automatically()))?;
        out.line(format!("capture.aliases = {}", settings.uses_aliases()))?;
        settings
            .documents_folder()
            .iter()
            .try_for_each(|folder| out.line(format!("documents.folder = {folder:?}")))?;
        name.iter().try_for_each(|name| out.line(format!("profile.name = {name:?}")))?;
        models.iter().try_for_each(|(name, model)| out.line(format!("capture.model.{name} = {model}")))?;
        levels
            .iter()
            .try_for_each(|(name, level)| out.line(format!("capture.reasoning.{name} = {level}")))?;
        settings
            .extra_homes()
            .iter()
            .try_for_each(|(name, folders)| out.line(format!("homes.{name} = {folders:?}")))
    })?;
    Ok(())
}

fn setting(app: &App, key: &str, value: &str) -> Result<Setting> {
    match keys::spelled(key).unwrap_or(key).to_lowercase().split('.').collect::<Vec<_>>()[..] {
        ["recall", "across_projects"] => {
            let is_on = switch(value)?;
            is_on.then(|| app.require_user("open other projects to recall")).transpose()?;
            Ok(Setting::RecallAcrossProjects(is_on))
        }
        ["recall", "on_prompt"] => switch(value).map(Setting::RecallOnPrompt),
        ["guidance", "decision_alignment"] => switch(value).map(Setting::DecisionAlignment),
        ["guidance", "growth_feedback"] => switch(value).map(Setting::GrowthFeedback),
        ["task", "budget"] => TaskBudget::try_from(value.parse::<i64>().unwrap_or_default())
            .map(Setting::TaskBudget)
            .map_err(CliError::usage),
        ["recall", "model"] => recall_model(app, value).map(Setting::RecallModel),
        ["documents", "folder"] => folder(app, value).map(Setting::DocumentsFolder),
        ["profile", "name"] if value.chars().count() > NAME_CHARACTERS => {
            Err(CliError::usage(format!("a name takes at most {NAME_CHARACTERS} characters")))
        }
        ["profile", "name"] => {
            app.require_user("say whose words are theirs").map(|()| Setting::ProfileName(value.to_owned()))
        }
        ["graph", "tools"] => {
            let is_on = switch(value)?;
            is_on.then(|| app.require_user("give agents the graph's tools")).transpose()?;
            Ok(Setting::GraphTools(is_on))
        }
        ["update", "automatic"] => {
            let is_on = switch(value)?;
            is_on.then(|| app.require_user("switch automatic updates on")).transpose()?;
            Ok(Setting::AutomaticUpdates(is_on))
        }
        ["capture", "aliases"] => {
            let is_on = switch(value)?;
            if is_on {
                notice("note", ALIASES_NOTE);
            } else {
                app.require_user("switch aliases off")?;
            }
            Ok(Setting::Aliases(is_on))
        }
        ["capture", choice @ ("model" | "reasoning"), harness] => {
            background_choice(app, choice, harness, value)
        }
        ["history", "exclude"] => Err(set_elsewhere("`terret project exclude DIR` adds a folder")),
        ["history", "refresh_minutes"] => Err(set_elsewhere("`terret history schedule MINUTES` sets it")),
        ["name"] => Err(set_elsewhere("`terret base rename` sets it")),
        ["homes", _] => Err(set_elsewhere("edit [homes] in the file that `terret config show` names")),
        _ => {
            let nearest = keys::nearest(key).map(|nearest| format!("did you mean `{nearest}`? "));
            Err(CliError::usage(format!("there is no setting `{}`", terret_text::shorten(key, 80)))
                .hint(format!("{}`terret config set --help` lists the keys", nearest.unwrap_or_default())))
        }
    }
}

fn set_elsewhere(hint: &str) -> CliError {
    CliError::usage("`config set` does not change that setting").hint(hint)
}

fn recall_model(app: &App, value: &str) -> Result<String> {
    let folder = folder(app, value)?;
    if !folder.is_empty() {
        terret_meaning::Encoder::open(folder.as_ref()).and_then(|encoder| encoder.encode("")).map_err(|error| {
            CliError::new(format!("that folder holds no model that terret can use: {error}"))
                .hint("put config.json, vocab.txt and model.safetensors of sentence-transformers/all-MiniLM-L6-v2 in it")
        })?;
    }
    Ok(folder)
}

/// Empty for none.
fn folder(app: &App, value: &str) -> Result<String> {
    if value.is_empty() || value.eq_ignore_ascii_case("off") {
        return Ok(String::new());
    }
    let folder = app.host.absolute(value);
    if !folder.is_dir() {
        return Err(CliError::new(format!("there is no folder `{}`", folder.display())).hint("make it first"));
    }
    Ok(folder.to_str().ok_or_else(|| terret_base::Error::NotUnicode(folder.clone()))?.to_owned())
}

fn background_choice(app: &App, choice: &str, name: &str, value: &str) -> Result<Setting> {
    let harness = app.harness(name)?;
    let preparer =
        harness.preparer().ok_or_else(|| CliError::usage(format!("{} prepares nothing", harness.name())))?;
    let (id, level) = (harness.id().to_owned(), value.to_lowercase());
    let setting = match choice {
        "model" if terret_core::is_valid_model(value) => {
            Setting::CaptureModel { harness: id, model: value.to_owned() }
        }
        "model" => {
            return Err(CliError::usage("that is not the name of a model")
                .hint("give it as the harness spells it, or `inherit`"));
        }
        _ if !preparer.has_reasoning_levels() => {
            return Err(CliError::usage(format!(
                "terret cannot set a reasoning level for {}",
                harness.name()
            )));
        }
        _ if ["medium", "high", "inherit"].contains(&level.as_str()) => {
            Setting::CaptureReasoning { harness: id, level }
        }
        _ => return Err(CliError::usage("a reasoning level is `medium`, `high` or `inherit`")),
    };
    app.require_user("choose what capture pays for").map(|()| setting)
}

fn switch(value: &str) -> Result<bool> {
    match value.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" => Ok(true),
        "false" | "f" | "no" | "n" | "off" | "0" => Ok(false),
        _ => Err(CliError::usage("that setting is `true` or `false`")),
    }
}
