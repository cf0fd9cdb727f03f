//! What `hermetic` keeps from the model: a marker lies in every place that the CLI reads.

use std::{collections::BTreeSet, process::Command};

use crate::support::*;

/// The folder of one user among several, inside a checkout.
const FOLDER: &str = "users/bob";

fn described(name: &str, marker: &str) -> String {
    format!("---\nname: {name}\ndescription: {marker}\n---\nDo it.")
}

/// Fills `directory` with all that the CLI looks for in a home or a project. Each marker ends with `owner`.
fn plant_configuration(lab: &Lab, directory: &str, owner: &str) {
    let mark = |kind: &str| format!("MARK_{kind}_{owner}");
    let hook = json!([{"hooks": [{"type": "command", "command": format!("echo {}", mark("hook"))}]}]);
    let settings = json!({"outputStyle": owner, "hooks": {"UserPromptSubmit": hook}});
    let server = json!({"command": fixture("mcp_server.py")});
    let workflow = json!({"name": format!("flow-{owner}"), "description": mark("workflow")});
    let files = [
        ("CLAUDE.md".into(), mark("instructions")),
        ("CLAUDE.local.md".into(), mark("local")),
        ("AGENTS.md".into(), mark("shared")),
        (".mcp.json".into(), json!({"mcpServers": {mark("server"): server}}).to_string()),
        (".claude/CLAUDE.md".into(), mark("hidden")),
        (".claude/rules/rule.md".into(), mark("rule")),
        (".claude/settings.json".into(), settings.to_string()),
        (".claude/settings.local.json".into(), json!({"language": mark("language")}).to_string()),
        (format!(".claude/skills/{owner}/SKILL.md"), described(owner, &mark("skill"))),
        (format!(".claude/commands/run-{owner}.md"), described(&format!("run-{owner}"), &mark("command"))),
        (format!(".claude/agents/{owner}.md"), described(owner, &mark("agent"))),
        (format!(".claude/output-styles/{owner}.md"), format!("---\nname: {owner}\n---\n{}", mark("style"))),
        (format!(".claude/workflows/{owner}.js"), format!("export const meta = {workflow}\n")),
    ];
    for (name, content) in files {
        lab.write(&format!("{directory}/{name}"), content);
    }
}

fn plant_plugin(lab: &Lab, directory: &str, name: &str) {
    lab.write(&format!("{directory}/.claude-plugin/plugin.json"), json!({"name": name}).to_string());
    lab.write(&format!("{directory}/agents/helper.md"), described("helper", &format!("MARK_plugin_{name}")));
}

fn plant_checkout(lab: &Lab) {
    lab.write("MARK_file_git", "");
    let script = "git init -q -b MARK_branch_git && git config user.name MARK_author_git \
                  && git config user.email a@example.com && git commit -q --allow-empty -m MARK_commit_git";
    let mut git = Command::new("/bin/sh");
    git.args(["-c", script]).current_dir(lab.model.cwd()).env("HOME", lab.model.home());
    assert!(git.status().unwrap().success());
    let root = lab.model.cwd().canonicalize().unwrap();
    let project = root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    lab.write(&format!("../home/.claude/projects/{project}/memory/MEMORY.md"), "MARK_memory_checkout");
}

/// A client whose Claude reads a file in a subfolder, which is when the CLI loads what lies there.
async fn planted() -> Lab {
    let lab = Lab::new(json!([report()]));
    plant_configuration(&lab, "../home", "user");
    plant_configuration(&lab, ".", "outer");
    plant_configuration(&lab, FOLDER, "own");
    plant_configuration(&lab, &format!("{FOLDER}/sub"), "nested");
    plant_plugin(&lab, "../home/.claude/skills/beside", "beside");
    plant_plugin(&lab, "../market/installed", "installed");
    plant_checkout(&lab);
    let plugins = json!([{"name": "installed", "source": "./installed"}]);
    let market = json!({"name": "market", "owner": {"name": "Ada"}, "plugins": plugins});
    lab.write("../market/.claude-plugin/marketplace.json", market.to_string());
    let commands = lab.claude.commands();
    commands.marketplace_add(lab.path("../market").to_str().unwrap(), None).await.unwrap();
    commands.plugin_install("installed@market", None).await.unwrap();
    let file = lab.write(&format!("{FOLDER}/sub/note.txt"), "a note");
    let read = serde_json::from_value::<Reply>(call("go", "Read", json!({"file_path": file}))).unwrap();
    lab.model.add([read]).unwrap();
    lab
}

/// The markers in all the requests of one query, without their prefix.
async fn seen(lab: &Lab, options: Options) -> BTreeSet<String> {
    let before = lab.model.requests().len();
    // The CLI lists skills only with a prompt that it may expand.
    let result = lab.claude.query_with("go", options.cwd(lab.path(FOLDER)).expand(true)).await.unwrap();
    assert!(result.text.contains("a note"), "{}", result.text);
    let bodies: String = lab.model.requests()[before..].iter().map(|sent| sent.body.to_string()).collect();
    let name = |rest: &str| {
        let words: Vec<_> = rest.split(|c: char| !c.is_ascii_alphabetic()).take(2).collect();
        words.join("_")
    };
    bodies.split("MARK_").skip(1).map(name).collect()
}

#[tokio::test]
async fn no_marker_reaches_the_model() {
    let lab = planted().await;
    let plain = seen(&lab, Options::new()).await;
    let expected = "instructions_own instructions_outer instructions_nested local_own hidden_user rule_user \
                    rule_outer skill_user skill_own command_user agent_user agent_outer style_own hook_user \
                    hook_own workflow_own language_outer server_own plugin_installed memory_checkout branch_git author_git \
                    commit_git file_git";
    for marker in expected.split_whitespace() {
        assert!(plain.contains(marker), "without `hermetic`, {marker} should be among {plain:?}");
    }

    let full = Options::new().hermetic(HermeticScope::Full);
    assert_eq!(seen(&lab, full.clone()).await, BTreeSet::new());
    lab.claude.warm(full.clone().cwd(lab.path(FOLDER))).await.unwrap();
    assert_eq!(seen(&lab, full).await, BTreeSet::new(), "on a spare");

    let folder = seen(&lab, Options::new().hermetic(HermeticScope::Folder)).await;
    assert_eq!(Vec::from_iter(folder), ["instructions_own"]);

    let personal = seen(&lab, Options::new().hermetic(HermeticScope::Project)).await;
    assert!(personal.contains("skill_user"));
    let is_personal = |marker: &String| marker.ends_with("_user") || marker.starts_with("plugin_");
    assert!(personal.iter().all(is_personal), "{personal:?}");
}

#[cfg(unix)]
#[tokio::test]
async fn the_folders_instructions_are_current_and_come_from_inside_it() {
    let options = Options::new().hermetic(HermeticScope::Folder).append_system_prompt("Be brief.");
    let lab = Lab::with(json!([always("ok")]), options);
    let first = lab.claude.query("hi").await.unwrap();
    let file = lab.write("CLAUDE.md", "Call me Bob.");
    lab.claude.query_with("hi", Options::new().resume(first.session_id)).await.unwrap();
    let body = lab.last_request().body.to_string();
    assert!(body.contains("Be brief.") && body.contains("Call me Bob."));

    std::fs::remove_file(&file).unwrap();
    lab.write("../alice.md", "Call me Alice.");
    std::os::unix::fs::symlink("../alice.md", &file).unwrap();
    assert_invalid(lab.claude.query("hi").await, "hermetic");
    assert_invalid(lab.claude.query_with("hi", Options::new().command_prefix(["env"])).await, "hermetic");
}
