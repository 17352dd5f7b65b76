//! Desktop notifications.

use std::time::Duration;

use terret_core::{Host, Invocation, Platform, Runner};

use crate::app::{App, block_on};

const DEADLINE: Duration = Duration::from_secs(5);

/// The way to the desktop on Linux.
const SESSION: [&str; 4] = ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"];

const TEXT_VARIABLE: &str = "TERRET_NOTICE";
const APPLE_SCRIPT: &str =
    "on run argv\ndisplay notification (item 1 of argv) with title \"terret\"\nend run";

/// Windows shows a toast only for a program that it knows, so this one is PowerShell's.
const POWERSHELL_SCRIPT: &str = r"$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; $toast = $toasts::GetTemplateContent('ToastText01'); $toast.GetElementsByTagName('text').Item(0).InnerText = 'terret: ' + $env:TERRET_NOTICE; $toasts::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($toast))";

/// Shows the text if this machine can. Other users can read it, so it must hold nothing from a session.
pub(crate) fn desktop(app: &App, text: &str) {
    show(&app.host, &app.runner(), text);
}

fn show(host: &Host, runner: &Runner, text: &str) {
    let Some(invocation) = invocation(host, text) else { return };
    // The caller may be inside a runtime, where no second one can start.
    std::thread::scope(|scope| {
        scope.spawn(|| drop(block_on(async { runner.job(DEADLINE)?.run(invocation).await })));
    });
}

/// The text is an argument or a variable, and never part of a script.
fn invocation(host: &Host, text: &str) -> Option<Invocation> {
    let program = |name| host.find_program(name).map(Invocation::new);
    Some(match host.platform() {
        Platform::MacOs => program("osascript")?.args(["-e", APPLE_SCRIPT, "--", text]),
        Platform::Windows => program("powershell")?
            .args(["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_SCRIPT])
            .variable(TEXT_VARIABLE, text),
        _ => program("notify-send")?.args(["--app-name=terret", "--", "terret", text]).inherit(SESSION),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use terret_fixtures::TestHome;

    use super::*;

    const TEXT: &str = r#"-2 "items" wait: $(touch ran)"#;

    #[test]
    fn each_platforms_program_gets_the_text_as_data_and_may_be_missing_or_hang() {
        for (platform, program, ending) in [
            (Platform::Linux, "notify-send", format!("--\nterret\n{TEXT}\n\n")),
            (Platform::MacOs, "osascript", format!("end run\n--\n{TEXT}\n\n")),
            (Platform::Windows, "powershell", format!("($toast))\n{TEXT}\n")),
        ] {
            let home = TestHome::new("terret");
            let host = home.host().with_platform(platform);
            let runner = Runner::new(&host, home.path("../tmp"));
            show(&host, &runner, TEXT);

            let hang = if platform == Platform::Linux { "sleep 600" } else { "" };
            home.add_script(
                program,
                &format!("#!/bin/sh\nprintf '%s\\n' \"$@\" \"$TERRET_NOTICE\" > ~/shown\n{hang}"),
            );
            show(&host, &runner, TEXT);
            assert!(home.read("shown").ends_with(&ending), "{}", home.read("shown"));
        }
    }
}
