//! A program that is talked to line by line, without an async runtime.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use super::watchdog::ProcessGroup;
use super::{Invocation, Job, OUTPUT_LIMIT, RunError};

/// A running program. It is killed, with whatever it started, when this is dropped.
///
/// The job's deadline bounds the time spent waiting for the program, and not the time that the caller
/// takes over its lines.
pub struct Dialogue<'a> {
    child: Child,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<Result<Vec<u8>, RunError>>,
    patience: Duration,
    _group: ProcessGroup,
    _job: &'a Job<'a>,
}

impl Job<'_> {
    /// Starts a program, and sends it the invocation's input. What it prints on stderr is dropped.
    pub fn start(&self, invocation: Invocation) -> Result<Dialogue<'_>, RunError> {
        let cannot_start = |cause| RunError::Start { program: invocation.program.clone(), cause };
        let mut command = self.command(&invocation);
        let group = ProcessGroup::for_command(&mut command).map_err(cannot_start)?;
        let mut child = command.stderr(Stdio::null()).spawn().map_err(cannot_start)?;
        let ((input, to_write), (read, lines)) = (channel(), sync_channel(1));
        if let Some((stdin, stdout)) = child.stdin.take().zip(child.stdout.take()) {
            std::thread::spawn(move || feed(stdin, &to_write));
            std::thread::spawn(move || drain(stdout, &read));
        }
        let patience = self.end.into_std().saturating_duration_since(Instant::now());
        let dialogue = Dialogue { child, input: Some(input), lines, patience, _group: group, _job: self };
        dialogue.send(invocation.stdin);
        Ok(dialogue)
    }
}

impl Dialogue<'_> {
    /// Sends these bytes. A program that no longer listens shows that by its answers.
    pub fn send(&self, bytes: impl Into<Vec<u8>>) {
        let _ = self.input.as_ref().map(|input| input.send(bytes.into()));
    }

    /// Closes the program's input once all is sent.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// The next line, of at most 16 MiB, or `None` once the program has closed its output.
    pub fn next_line(&mut self) -> Result<Option<Vec<u8>>, RunError> {
        if self.patience.is_zero() {
            return Err(RunError::Timeout);
        }
        let start = Instant::now();
        let line = self.lines.recv_timeout(self.patience);
        self.patience = self.patience.saturating_sub(start.elapsed());
        match line {
            Ok(line) => line.map(Some),
            Err(RecvTimeoutError::Timeout) => Err(RunError::Timeout),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
        }
    }
}

impl Drop for Dialogue<'_> {
    fn drop(&mut self) {
        // Both fail only for a program that is gone already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn feed(mut stdin: ChildStdin, input: &Receiver<Vec<u8>>) {
    let _ = input.iter().try_for_each(|bytes| stdin.write_all(&bytes));
}

fn drain(stdout: ChildStdout, lines: &SyncSender<Result<Vec<u8>, RunError>>) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let result = match stdout.by_ref().take(OUTPUT_LIMIT as u64 + 1).read_until(b'\n', &mut line) {
            Ok(0) => return,
            Ok(length) if length > OUTPUT_LIMIT => Err(RunError::Flood),
            Ok(_) => Ok(line),
            Err(cause) => Err(RunError::Pipe(cause)),
        };
        let has_failed = result.is_err();
        if lines.send(result).is_err() || has_failed {
            return;
        }
    }
}
