//! The libraries say what happened. This adds what to do about it, and the exit code.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use terret_backup::BackupError;
use terret_capture::CaptureError;
use terret_context::ContextError;
use terret_continuity::TaskError;
use terret_core::edit::EditErrorKind;
use terret_history::LookupError;
use terret_hub::HubError;
use terret_install::InstallError;
use terret_memory::AddError;

use crate::output::{notice, quoted};

pub(crate) type Result<T = ()> = std::result::Result<T, CliError>;

const RENAME_ONE: &str = "nothing was changed; rename one of the two with `terret base rename PATH NAME`, or name a new one with `terret base create PATH --name NAME`";

const APPROVE: &str = "nothing was changed; `terret memory approve` takes a record in";

const REPAIR: &str = "`terret doctor --repair` sets a damaged database aside, and makes anew what it can";

#[derive(Debug)]
pub(crate) struct CliError {
    code: u8,
    message: Option<String>,
    hint: Option<String>,
}

impl CliError {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { code: 1, message: Some(message.to_string()), hint: None }
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self { code: 2, ..Self::new(message) }
    }

    /// The command has already said what failed or drifted.
    pub(crate) fn reported() -> Self {
        Self { code: 1, message: None, hint: None }
    }

    pub(crate) fn interrupted() -> Self {
        Self::new("interrupted").hint("what was finished is kept")
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// What happened, and what to do about it.
    pub(crate) fn into_parts(self) -> (String, Option<String>) {
        (self.message.unwrap_or_default(), self.hint)
    }

    pub(crate) fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    pub(crate) fn print(&self) {
        self.message.iter().for_each(|message| notice("error", message));
        self.hint.iter().for_each(|hint| notice("hint", hint));
    }

    pub(crate) fn report(self) -> ExitCode {
        self.print();
        ExitCode::from(self.code)
    }
}

impl From<CliError> for terret_ui::Failure {
    fn from(error: CliError) -> Self {
        let make = if error.code == 2 { Self::invalid } else { Self::failed };
        make(error.message.unwrap_or_else(|| "it failed; the terminal says why".into()), error.hint)
    }
}

impl From<terret_ui::Failure> for CliError {
    fn from(failure: terret_ui::Failure) -> Self {
        Self { hint: failure.hint, ..Self::usage(failure.message) }
    }
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Self::new(error).hint("free some disk space, and run the command again")
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                Self::new(error).hint("check who owns that path, and whether it is writable")
            }
            _ => Self::new(error),
        }
    }
}

impl From<terret_base::Error> for CliError {
    fn from(error: terret_base::Error) -> Self {
        use terret_base::Error;
        match error {
            Error::Io(error) => error.into(),
            Error::BaseName(_) => Self::usage(error),
            Error::NameTaken { .. } => Self::new(error).hint(RENAME_ONE),
            Error::Occupied(_) => Self::new(error)
                .hint("choose another folder; if this is a base that has lost its terret.toml, make an empty one"),
            Error::StillRead => Self::new(error).hint("end the other terret, and run the command again or `terret history index`"),
            Error::Newer { .. } => Self::new(error).hint("nothing was changed; update terret"),
            Error::Settings { .. } => Self::new(error).hint("mend that line, and run the command again"),
            Error::HubDatabase(_) => Self::new(error).hint("check that PostgreSQL runs, and the address, user and password"),
            Error::NotUnicode(_) => Self::new(error).hint("use a path that is"),
            _ if error.is_damage() => Self::new(error).hint(REPAIR),
            _ => Self::new(error)
                .hint("check that the base's disk is writable and has space; `terret doctor` finds a damaged database"),
        }
    }
}

impl From<BackupError> for CliError {
    fn from(error: BackupError) -> Self {
        let hint = match error {
            BackupError::Store(error) => return error.into(),
            BackupError::Capture(error) => return error.into(),
            BackupError::Damaged { .. } => REPAIR,
            BackupError::NotABackup { .. } => {
                "nothing was changed; give a folder that `terret base backup` made"
            }
            _ => "give a new or empty folder outside the base",
        };
        Self::new(error).hint(hint)
    }
}

impl From<InstallError> for CliError {
    fn from(error: InstallError) -> Self {
        let hint = match &error {
            InstallError::Edit { cause, .. } if cause.kind == EditErrorKind::Foreign => {
                "rename or remove it, or give one of the bases another name with `terret base rename PATH NAME`"
            }
            InstallError::NameTaken { base, .. } if !base.join("terret.toml").exists() => {
                let hint = format!(
                    "that base is gone; `terret uninstall --all --base {}` takes out what it left",
                    quoted(base)
                );
                return Self::new(error).hint(hint);
            }
            InstallError::NameTaken { .. } => return Self::new(error).hint(RENAME_ONE),
            InstallError::Overlap { base, harness } => {
                let hint = format!(
                    "nothing was changed; choose another folder, or first run `terret install {harness} --no-hooks --base {}`",
                    quoted(base)
                );
                return Self::new(error).hint(hint);
            }
            InstallError::Edit { .. } => "mend that line, and run the command again",
            InstallError::Unfit { .. } => {
                "mend that, or add by hand what `terret harness print HARNESS` shows"
            }
            InstallError::KeepsChanging(_) | InstallError::Locked(_) => {
                "close the harness, and run the command again"
            }
            InstallError::RollbackFailed { .. } => {
                return Self::new(error).hint("`terret uninstall` removes what is left");
            }
            _ => "check that the path is writable and its disk has space",
        };
        Self::new(error).hint(format!("nothing was changed; {hint}"))
    }
}

impl From<LookupError> for CliError {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::Store(error) => error.into(),
            LookupError::Ambiguous { .. } => Self::new(error).hint("give more of its name"),
            _ => Self::new(error).hint("`terret history list` and `terret search` show the sessions"),
        }
    }
}

impl From<CaptureError> for CliError {
    fn from(error: CaptureError) -> Self {
        let hint = match error {
            CaptureError::Store(error) => return error.into(),
            CaptureError::Session(error) => return error.into(),
            CaptureError::Hub(error) => return error.into(),
            CaptureError::Backwards => return Self::usage(error),
            CaptureError::Stalled(ref stall) => return Self::new(&error).hint(&stall.remedy),
            CaptureError::SessionNotGranted(_) | CaptureError::NoGrant | CaptureError::Cancelled => {
                "`terret status` shows the grant, and `terret capture grant` makes one"
            }
            CaptureError::DocumentsNotGranted => {
                "`terret capture files grant` shows the review; a new path needs a new grant"
            }
            CaptureError::NoFolder | CaptureError::Folder(_) => {
                "`terret config set documents.folder DIR` chooses it"
            }
            CaptureError::NoDocument(_) => "`terret capture files list` shows the names",
            CaptureError::Paused => "`terret capture resume` ends the pause",
            CaptureError::NotPaused => "run `terret capture pause` first",
            CaptureError::AlreadyCaptured { .. } => "nothing was stored; --force replaces their records",
            CaptureError::PartialOverlap { .. } => "nothing was stored; cover all of those turns",
            CaptureError::OnItsWay { .. } | CaptureError::WrongReceipt => "`terret sync` sends it again",
            CaptureError::RecoveryUnfinished => {
                "`terret capture recover` goes on with it, and --abandon drops it"
            }
            CaptureError::TooLarge(_) => "take fewer turns",
            CaptureError::Invalid(_) => {
                "nothing was stored; `terret capture schema` prints what a payload must hold"
            }
            CaptureError::NotQueued(_) => "`terret capture pending` shows the queue",
            _ => "`terret capture sessions` shows what is due and what is held",
        };
        Self::new(error).hint(hint)
    }
}

impl From<HubError> for CliError {
    fn from(error: HubError) -> Self {
        match error {
            HubError::Store(error) => error.into(),
            HubError::Away(_) => {
                Self::new(error).hint("nothing is lost; `terret doctor` tries the connection")
            }
            HubError::Changing => Self::new(error)
                .hint("finish it with `terret hub connect URL`, or run `terret hub disconnect`"),
            HubError::Refused(ref refusal) if refusal.code == "address" => Self::usage(error),
            HubError::Refused(ref refusal) if refusal.code == "not_recalled" => {
                Self::new(error).hint(APPROVE)
            }
            HubError::NotRecalled(_) => Self::new(error).hint(APPROVE),
            HubError::Outdated => Self::new(error).hint("nothing was changed; look at it again"),
            _ => Self::new(error).hint("nothing was stored"),
        }
    }
}

impl From<AddError> for CliError {
    fn from(error: AddError) -> Self {
        match error {
            AddError::Hub(error) => error.into(),
            _ => Self::new(error).hint("nothing was stored"),
        }
    }
}

impl From<ContextError> for CliError {
    fn from(error: ContextError) -> Self {
        match error {
            ContextError::Store(error) => error.into(),
            _ => Self::usage(error),
        }
    }
}

impl From<TaskError> for CliError {
    fn from(error: TaskError) -> Self {
        let hint = match error {
            TaskError::Store(error) => return error.into(),
            TaskError::Session(error) => return error.into(),
            TaskError::Hub(error) => return error.into(),
            TaskError::Empty | TaskError::TooLong { .. } => {
                return Self::usage(error).hint("nothing was stored");
            }
            TaskError::Broken { ref task, .. } => {
                format!(
                    "put ledger.db back from a backup, or start afresh with `terret task delete --session {task}`"
                )
            }
            TaskError::NoSession => "begin a session here, or name one from `terret history list`".into(),
            TaskError::NoItem(_) => "`terret task show` lists the items".into(),
            TaskError::Full { .. } => "`terret task correct --drop --item N` retires an item".into(),
            TaskError::NotACapsule(_) => "give what `terret handoff` printed".into(),
            _ => "nothing was stored".into(),
        };
        Self::new(error).hint(hint)
    }
}
