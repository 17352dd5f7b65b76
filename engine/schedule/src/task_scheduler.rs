//! A scheduled task on Windows. It runs with the user's own variables, which the system keeps.

use std::path::PathBuf;

use async_trait::async_trait;
use terret_core::Host;

use crate::control::Control;
use crate::entry::Entry;
use crate::error::Result;
use crate::files::xml;
use crate::scheduler::{Backend, State};

pub(crate) struct TaskScheduler;

#[async_trait]
impl Backend for TaskScheduler {
    fn program(&self) -> &'static str {
        "schtasks"
    }

    async fn probe(&self, control: &Control<'_>) -> Option<PathBuf> {
        control.succeeds(&["/Query", "/FO", "CSV"]).await.then(|| control.host.home().to_owned())
    }

    /// A task's `%NAME%` is replaced if that variable is set, and there is no way to escape it.
    fn objection(&self, host: &Host, entry: &Entry) -> Option<&'static str> {
        let names_a_variable = |path: &str| {
            let inner = path.rsplit_once('%').map_or("", |(before, _)| before);
            inner.split('%').skip(1).any(|name| host.variable(name).is_some())
        };
        entry
            .command()
            .into_iter()
            .any(names_a_variable)
            .then_some("a `%NAME%` in it, or in terret's own path, would be read as a variable")
    }

    /// Unlike the flags, a file takes any interval and length, and lets the task run on battery.
    async fn install(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        let text = format!("\u{feff}{}", task(entry));
        let file =
            control.job.write("task.xml", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))?;
        control.require(&["/Create", "/TN", &entry.name, "/XML", &file.to_string_lossy(), "/F"]).await
    }

    async fn remove(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        let delete = ["/Delete", "/TN", &entry.name, "/F"];
        let is_left =
            !control.succeeds(&delete).await && control.succeeds(&["/Query", "/TN", &entry.name]).await;
        if is_left { Err(control.refusal(&delete)) } else { Ok(()) }
    }

    /// Only the XML is the same in every language. It may come as UTF-16.
    async fn state(&self, control: &Control<'_>, entry: &Entry) -> Result<State> {
        let output = control.run(&["/Query", "/TN", &entry.name, "/XML"]).await?;
        Ok(if !output.success {
            State::Gone
        } else if output.stdout.replace('\0', "").contains("<Enabled>false</Enabled>") {
            State::Off
        } else {
            State::Running
        })
    }
}

fn task(entry: &Entry) -> String {
    let [program, arguments @ ..] = entry.command().map(quoted);
    let (program, arguments, minutes) = (xml(&program), xml(&arguments.join(" ")), entry.minutes());
    format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>terret sync</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>2025-01-01T11:17:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="User"><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <Enabled>true</Enabled>
    <ExecutionTimeLimit>PT30M</ExecutionTimeLimit>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    )
}

/// No path on Windows holds a `"`. Backslashes are special only before one.
fn quoted(word: &str) -> String {
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{word}{last_backslashes}\"")
}
