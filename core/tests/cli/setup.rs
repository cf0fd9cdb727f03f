//! `towline setup` and `towline doctor`. The installer and the login are stand-ins.

use std::{os::unix::fs::PermissionsExt, process::Command};

use nix::sys::{
    signal::Signal,
    termios::{LocalFlags, tcgetattr},
};

use crate::program::*;

/// A machine without Claude Code, whose `npm` and `curl` install a stand-in where CLAUDE_CLI points.
fn fresh(lab: &Lab, args: &[&str]) -> Command {
    let cli = format!(
        r#"case "$1 $2" in
          "auth login") printf 'Paste the code: '; read -r code; echo "$code $CLAUDE_CONFIG_DIR $HTTPS_PROXY" >login ;;
          "auth status") [ -e login ] && echo '{{"loggedIn": true}}' || {{ echo '{{"loggedIn": false}}'; exit 1; }} ;;
          *) exec '{}' "$@" ;;
        esac"#,
        cli().display()
    );
    script(lab, "packaged", &cli);
    script(lab, "bin/node", "echo v22.0.0");
    script(lab, "bin/npm", r#"echo "npm $*" >installer; ln -s packaged claude"#);
    script(lab, "bin/curl", r#"echo "curl $*" >installer; echo ln -s packaged claude"#);
    let mut command = towline(lab, &[&["setup"], args].concat());
    command
        .env("PATH", format!("{}:/usr/bin:/bin", lab.path("bin").display()))
        .env("CLAUDE_CLI", lab.path("claude"));
    command
}

fn read(lab: &Lab, name: &str) -> String {
    std::fs::read_to_string(lab.path(name)).unwrap().trim().into()
}

/// Neither the installer's stand-in nor the CLI, which is sent no prompt, calls it.
fn proxy(lab: &Lab) -> String {
    let model = lab.options.env.as_ref().unwrap()["ANTHROPIC_BASE_URL"].as_ref().unwrap();
    model.replace("//", "//user:hunter2@")
}

#[test]
fn the_dialogue_installs_signs_in_and_prints_code_without_the_password() {
    let lab = Lab::new(json!([]));
    let mut dialogue = Running::in_terminal(&mut fresh(&lab, &[]));
    let answers = [
        ("Run `npm install", "maybe"),
        ("expected y or n", ""),
        ("Config directory [~/.claude]", "~/the bot's"),
        ("HTTP proxy", "user:hunter2@proxy"),
        ("expected http://", &proxy(&lab)),
        ("Language", "Python"),
        ("Sign in now?", "y"),
        ("Paste the code", "1234"),
    ];
    for (question, answer) in answers {
        dialogue.wait_for(question);
        dialogue.send(&format!("{answer}\n"));
    }
    let directory = lab.model.home().join("the bot's");
    let screen =
        dialogue.finish().expect(0).saying("user:***@").saying("Billed to").saying("from towline import");
    let screen =
        screen.saying(&format!("{directory:?}")).saying(r#""HTTPS_PROXY": os.environ["TOWLINE_PROXY"]"#);
    assert!(!screen.stdout.contains("hunter2"), "{screen:#?}");
    assert_eq!(read(&lab, "installer"), "npm install --global @anthropic-ai/claude-code");
    assert_eq!(read(&lab, "login"), format!("1234 {} {}", directory.display(), proxy(&lab)));
    assert_eq!(directory.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn ctrl_c_at_the_hidden_question_gives_the_terminal_back() {
    let lab = Lab::new(json!([]));
    let mut dialogue = Running::in_terminal(&mut fresh(&lab, &["--install", "--config-dir=bot"]));
    let terminal = dialogue.terminal.take().unwrap();
    let echoes = || tcgetattr(&terminal).unwrap().local_flags.contains(LocalFlags::ECHO);
    dialogue.wait_for("HTTP proxy");
    assert!(!echoes());
    dialogue.signal(Signal::SIGINT);
    dialogue.finish().expect(130);
    assert!(echoes() && !lab.path("installer").exists() && !lab.path("bot").exists());
}

#[test]
fn unattended_it_does_what_the_flags_say_and_no_more() {
    let lab = Lab::new(json!([]));
    run(&mut fresh(&lab, &[]), "").expect(1).saying("--install");
    run(&mut fresh(&lab, &["--yes", "--no-install"]), "").expect(1);
    let refused = run(&mut fresh(&lab, &["--yes", "--proxy=socks5://user:hunter2@proxy"]), "").expect(2);
    assert!(!refused.saying("--proxy").stderr.contains("hunter2") && !lab.path("installer").exists());

    let flags = ["--install", "--installer=native", "--config-dir=~/.claude", "--language=node", "--json"];
    let ended =
        run(fresh(&lab, &flags).env("TOWLINE_PROXY", proxy(&lab)), "").expect(0).saying("Not signed in");
    let report = &ended.json()[0];
    assert_eq!((&report["loggedIn"], &report["configDir"]), (&json!(false), &Value::Null));
    assert!(report["code"].as_str().unwrap().contains("process.env.TOWLINE_PROXY"));
    assert!(!format!("{ended:?}").contains("hunter2") && !lab.path("login").exists());
    assert_eq!(read(&lab, "installer"), "curl -fsSL https://claude.ai/install.sh");
}

#[test]
fn an_old_cli_is_offered_an_update_and_fails_the_doctor() {
    let lab = Lab::new(json!([]));
    let old = script(&lab, "old", r#"[ "$1" = update ] && exit 7; echo '2.0.1 (Claude Code)'"#);
    run(towline(&lab, &["setup", "--yes"]).env("CLAUDE_CLI", &old), "").expect(1).saying("exit status: 7");
    run(towline(&lab, &["doctor"]).env("CLAUDE_CLI", &old), "")
        .expect(1)
        .saying("2.0.1")
        .saying("claude update");
}

#[test]
fn the_doctor_says_where_it_looked_and_who_pays() {
    let lab = Lab::new(json!([]));
    let hook =
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}});
    lab.write(".claude/settings.json", hook.to_string());
    let places = [lab.path("empty"), cli().parent().unwrap().into()];
    let mut on_path = towline(&lab, &["doctor", "--json"]);
    on_path.env_remove("CLAUDE_CLI").env("PATH", std::env::join_paths(&places).unwrap());
    let report = run(&mut on_path, "").expect(0).json().remove(0);
    assert_eq!((&report["lookedIn"], &report["executable"]), (&json!(places), &json!(cli())));
    assert_eq!(report["account"]["billing"], "apiKey");

    let keyless = || {
        let mut doctor = towline(&lab, &["doctor"]);
        doctor.env_remove("ANTHROPIC_API_KEY");
        doctor
    };
    run(keyless().env("CLAUDE_CODE_OAUTH_TOKEN", "placeholder"), "")
        .expect(0)
        .saying("a Claude subscription");
    run(&mut keyless(), "").expect(1).saying("no credentials");
    run(&mut towline(&lab, &["doctor", "--executable=./gone"]), "")
        .expect(1)
        .saying("--executable names ./gone");
    assert!(lab.model.requests().is_empty() && !lab.path("hooked").exists());
}
