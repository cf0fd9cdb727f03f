//! The agent under AgentProc's own runner, with the shipped profile.

use std::{path::Path, process::Command};

use crate::program::*;

fn node(lab: &Lab) -> Command {
    lab.write("claude.yaml", run(&mut towline(lab, &["agentproc", "--print-profile"]), "").expect(0).stdout);
    let mut node = sealed(lab, "node");
    let binaries = Path::new(TOWLINE).parent().unwrap();
    node.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    node
}

#[test]
fn holds_a_conversation_streamed_and_not() {
    let lab = Lab::new(json!([{"text": "Hello there, Zoë."}, {"text": "You said: {history}"}]));
    let runner = installed("install-agentproc", &[]).join("src/cli.js");
    let turn = |args: &[&str]| {
        run(node(&lab).arg(&runner).args(["--profile", "claude.yaml"]).args(args), "").expect(0)
    };

    let first = turn(&["--prompt", "hi"]).saying("Zoë");
    assert_eq!(first.stdout.trim(), "");
    let id = first.stderr.split_once("agentproc:session:").unwrap().1.lines().next().unwrap();
    let second = turn(&["--prompt", "again", "--session", id, "--no-stream"]).saying(id);
    assert_eq!(second.stdout.trim(), "You said: hi");
    assert!(!lab.path("backups").exists(), "an empty CLAUDE_CONFIG_DIR was taken for the working directory");
}

#[test]
fn approves_and_denies_tools() {
    let touch = |name: &str| json!({"name": "Bash", "input": {"command": format!("touch {name}")}});
    let lab = Lab::new(json!([
        {"text": "On it.", "tools": [touch("allowed"), touch("denied"), touch("edited")]},
        {"text": "Heard: {result}"},
    ]));
    let program = r#"
        const { run } = require(process.argv[1] + '/src/runner.js')
        const { parseYaml } = require(process.argv[1] + '/src/yaml.js')
        const answers = {
          'touch allowed': { behavior: 'allow' },
          'touch denied': { behavior: 'deny', message: 'Not today' },
          'touch edited': { behavior: 'allow', updated_input: { command: 'touch instead' } },
        }
        let streamed = ''
        run(parseYaml(require('node:fs').readFileSync('claude.yaml', 'utf8')), {
          message: 'Make files',
          onPartial: (text) => { streamed += text },
          onPermission: (request) => answers[request.input.command],
        }).then((result) => console.log(JSON.stringify({ ...result, streamed })))"#;
    let ended =
        run(node(&lab).args(["--eval", program]).arg(installed("install-agentproc", &[])), "").expect(0);
    let result = &ended.json()[0];
    assert_eq!((&result["exitCode"], &result["usage"]["output_tokens"]), (&json!(0), &json!(10)), "{result}");
    let streamed = result["streamed"].as_str().unwrap();
    assert!(streamed.starts_with("On it.\n\nHeard: ") && streamed.contains("Not today"), "{streamed}");
    let made = ["allowed", "denied", "edited", "instead"].map(|name| lab.path(name).exists());
    assert_eq!(made, [true, false, false, true]);
}
