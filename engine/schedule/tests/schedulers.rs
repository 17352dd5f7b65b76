//! Each scheduler, through a stand-in for its program.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::path::PathBuf;

use terret_base::Base;
use terret_core::{Host, Platform, Runner};
use terret_fixtures::{StandInScheduler, TestHome};
use terret_schedule::{Schedule, ScheduleError, Scheduler, State, Timer, Wish};

const ALL: [(Platform, &str); 4] = [
    (Platform::Linux, "systemctl"),
    (Platform::Linux, "crontab"),
    (Platform::MacOs, "launchctl"),
    (Platform::Windows, "schtasks"),
];

/// A machine whose terret only notes how it was started.
struct Machine {
    home: TestHome,
    host: Host,
    runner: Runner,
    base: Base,
    program: String,
    control: &'static str,
}

impl Machine {
    fn new((platform, control): (Platform, &'static str), folder: &str) -> Self {
        let home = TestHome::new("terret");
        StandInScheduler::install(&home, control);
        home.add_script(
            "note",
            "#!/bin/sh\nprintf '%s\\n' \"$0\" \"$@\" > ~/../started; printf %s \"$PATH\" > ~/../path\n",
        );
        let program = home.write(&format!("../{folder}/.keep"), "").with_file_name("terret");
        std::os::unix::fs::symlink(home.bin().join("note"), &program).unwrap();
        let data = home.path("../data");
        let host = home
            .host()
            .with_platform(platform)
            .with_variable("XDG_DATA_HOME", &data)
            .with_variable("LOCALAPPDATA", data);
        let base = Base::resolve(&host, Some(&program.with_file_name("base"))).unwrap();
        base.create().unwrap();
        let (runner, program) =
            (Runner::new(&host, home.path("../tmp")), program.to_str().unwrap().to_owned());
        Self { home, host, runner, base, program, control }
    }

    fn scheduler(&self) -> StandInScheduler<'_> {
        StandInScheduler::of(&self.home, self.control)
    }

    fn schedule(&self) -> Schedule<'_> {
        Schedule::new(&self.host, &self.runner, &self.base)
    }

    fn wish(&self, minutes: u32) -> Wish<'_> {
        Wish { program: &self.program, minutes, harness_programs: &[] }
    }

    async fn set(&self, minutes: u32) -> Result<Timer, ScheduleError> {
        self.schedule().set(self.wish(minutes)).await
    }

    async fn state(&self) -> State {
        self.schedule().state().await.unwrap().unwrap().1
    }

    /// The home, without terret's own data on macOS.
    fn files(&self) -> Vec<String> {
        self.home
            .tree("")
            .into_keys()
            .filter(|name| name != "Library" && !name.contains("Application Support"))
            .collect()
    }
}

#[tokio::test]
async fn any_path_stays_text() {
    for kind in ALL {
        let unix_only = if kind.0 == Platform::Windows { "" } else { r#" "q" \ \\ \% \'"# };
        for folder in [
            "plain".to_owned(),
            "Søn 100%h & <co>".to_owned(),
            format!("O'Neil $HOME ${{X}} `id` ;#=*{unix_only}"),
        ] {
            let mut machine = Machine::new(kind, &folder);
            let tools = PathBuf::from(&machine.program).with_file_name("");
            let path = format!("{}:{}", machine.home.bin().display(), tools.display());
            machine.host = machine.host.with_variable("PATH", &path);
            machine.set(60).await.unwrap();
            machine.scheduler().fire().success();
            let expected = format!(
                "{}\n--base\n{}\nsync\n--scheduled\n",
                machine.program,
                machine.base.path().display()
            );
            assert_eq!(machine.home.read("../started"), expected, "{kind:?}");
            assert!(
                kind.0 == Platform::Windows || machine.home.read("../path").starts_with(&path),
                "{kind:?}"
            );
        }
    }
}

#[tokio::test]
async fn what_each_scheduler_is_given() {
    for kind in ALL {
        let mut machine = Machine::new(kind, "my $apps' 5%");
        for (name, value) in [
            ("OPENAI_API_KEY", "SECRET"),
            ("HTTP_PROXY", "http://me:SECRET@proxy.example"),
            ("https_proxy", "http://proxy.example"),
        ] {
            machine.host = machine.host.with_variable(name, value);
        }
        let timer = machine.set(120).await.unwrap();
        let units = machine
            .home
            .tree(".config/systemd/user")
            .into_iter()
            .filter(|(name, _)| name.ends_with(".timer"));
        let text = machine.scheduler().timers().concat()
            + &String::from_utf8(units.flat_map(|(_, text)| text.unwrap()).collect()).unwrap();
        let root = machine.home.bin().parent().unwrap().display().to_string();
        insta::assert_snapshot!(kind.1, text.replace(&root, "[ROOT]").replace(&timer.name, "[NAME]"));
        assert_eq!(machine.home.files_holding("..", "SECRET"), [""; 0]);
    }
}

#[tokio::test]
async fn twice_is_once_and_removal_leaves_nothing() {
    for kind in ALL {
        let machine = Machine::new(kind, "tools");
        let (scheduler, schedule) = (machine.scheduler(), machine.schedule());
        assert!(!schedule.remove().await.unwrap() && scheduler.take_calls().is_empty());
        let planned = schedule.check(machine.wish(60)).await.unwrap();
        assert_eq!(
            (scheduler.timers(), machine.files(), schedule.current().unwrap()),
            (vec![], vec![], None)
        );

        assert_eq!(machine.set(60).await.unwrap(), planned);
        let once = scheduler.timers();
        // Nothing that would stop a run, or start the count anew, may be needed.
        scheduler.refuse(9);
        machine.set(60).await.unwrap();
        assert_eq!((scheduler.timers(), schedule.current().unwrap()), (once, Some(planned)));

        scheduler.refuse(0);
        machine.set(30).await.unwrap();
        assert_eq!((scheduler.timers().len(), machine.state().await), (1, State::Running));
        assert!(schedule.remove().await.unwrap());
        assert_eq!(
            (scheduler.timers(), scheduler.table(), machine.files()),
            (vec![], None, vec![]),
            "{kind:?}"
        );
        assert_eq!(schedule.current().unwrap(), None);
    }
}

#[tokio::test]
async fn a_refusal_leaves_things_as_they_were() {
    for kind in ALL {
        let machine = Machine::new(kind, "tools");
        let (scheduler, tries) = (machine.scheduler(), if kind.0 == Platform::MacOs { 2 } else { 1 });
        scheduler.refuse(tries);
        assert!(matches!(machine.set(60).await, Err(ScheduleError::Refused(_))), "{kind:?}");
        assert_eq!(
            (scheduler.timers(), machine.files(), machine.schedule().current().unwrap()),
            (vec![], vec![], None)
        );

        let (first, timers) = (machine.set(60).await.unwrap(), scheduler.timers());
        scheduler.refuse(tries);
        machine.set(30).await.unwrap_err();
        assert_eq!(
            (scheduler.timers(), machine.schedule().state().await.unwrap()),
            (timers, Some((first, State::Running)))
        );
    }
}

#[tokio::test]
async fn a_timer_that_was_switched_off_is_seen_and_mended() {
    for kind in ALL {
        let machine = Machine::new(kind, "tools");
        machine.set(60).await.unwrap();
        machine.scheduler().switch_off();
        assert_eq!(machine.state().await, State::Off, "{kind:?}");
        machine.set(60).await.unwrap();
        assert_eq!((machine.state().await, machine.scheduler().timers().len()), (State::Running, 1));
        machine.scheduler().go_down();
        assert_eq!(machine.state().await, State::OutOfReach);
    }
}

#[tokio::test]
async fn cron_stands_in_for_a_systemd_that_does_not_answer() {
    let machine = Machine::new(ALL[0], "tools");
    let cron = StandInScheduler::install(&machine.home, "crontab");
    assert_eq!(machine.set(60).await.unwrap().scheduler, Scheduler::Systemd);
    machine.scheduler().go_down();
    assert_eq!(machine.set(60).await.unwrap().scheduler, Scheduler::Cron);
    assert_eq!((cron.timers().len(), machine.files()), (1, vec![]));

    // A table that cannot be read is not an empty one.
    let table = cron.table();
    cron.go_down();
    assert!(matches!(machine.set(30).await, Err(ScheduleError::NoScheduler(_))));
    machine.schedule().remove().await.unwrap_err();
    assert_eq!(cron.table(), table);
}

#[tokio::test]
async fn the_users_crontab_keeps_every_byte() {
    let (machine, users) = (
        Machine::new(ALL[1], "tools"),
        b"SHELL=/bin/fish\r\n\n# caf\xe9 terret\n@daily  backup 5% # terret-x",
    );
    let cron = machine.scheduler();
    cron.set_table(users);
    machine.set(60).await.unwrap();
    machine.set(5).await.unwrap();
    assert!(cron.table().unwrap().ends_with(users) && cron.table().unwrap().starts_with(b"*/5 * * * * "));
    machine.schedule().remove().await.unwrap();
    assert_eq!(cron.table().unwrap(), users);
}

#[tokio::test]
async fn an_interval_is_kept_or_said_to_be_rounded() {
    let machine = Machine::new(ALL[1], "tools");
    for (asked, kept, times) in [
        (1, 1, "* * * * *"),
        (7, 6, "*/6 * * * *"),
        (50, 60, "17 * * * *"),
        (480, 480, "17 */8 * * *"),
        (2880, 1440, "17 11 * * *"),
        (10080, 10080, "17 11 * * 3"),
    ] {
        let timer = machine.set(asked).await.unwrap();
        assert_eq!((timer.asked_minutes, timer.minutes), (asked, kept));
        assert!(machine.scheduler().timers()[0].starts_with(times), "{asked}");
    }
    for outside in [0, 10081] {
        assert!(matches!(machine.set(outside).await, Err(ScheduleError::Interval(_))));
    }
    for kind in [ALL[0], ALL[2], ALL[3]] {
        assert_eq!(Machine::new(kind, "tools").set(10079).await.unwrap().minutes, 10079);
    }
}

#[tokio::test]
async fn node_stays_on_a_path_that_is_too_long_for_cron_and_outlives_its_shell() {
    let mut machine = Machine::new(ALL[1], "tools");
    let home = &machine.home;
    let mut folders: Vec<PathBuf> =
        (0..60).map(|n| home.write(&format!("../folder-{n}/.keep"), "").with_file_name("")).collect();
    let node = home.write("../node-22/node", "");
    home.chmod("../node-22/node", 0o755);
    std::os::unix::fs::symlink(node.parent().unwrap(), home.path("../this-shell")).unwrap();
    folders.extend([home.path("../this-shell"), home.bin(), "relative".into()]);
    machine.host = machine.host.with_variable("PATH", std::env::join_paths(folders).unwrap());
    machine.set(60).await.unwrap();
    machine.scheduler().fire().success();
    let path = machine.home.read("../path");
    assert!(path.contains("folder-0") && path.contains("/node-22") && !path.contains("relative"), "{path}");
}

#[tokio::test]
async fn a_path_that_a_scheduler_would_misread_is_refused() {
    for (kind, folder) in
        [(ALL[0], "two\nlines".to_owned()), (ALL[1], "long/".repeat(100)), (ALL[3], "%Path%".to_owned())]
    {
        let machine = Machine::new(kind, &folder);
        assert!(matches!(machine.set(60).await, Err(ScheduleError::Path { .. })), "{kind:?}");
        assert!(machine.scheduler().timers().is_empty());
    }
}
