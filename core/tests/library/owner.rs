//! Random prompts, turn options, controls, restarts and kills, on two conversations that share one process.

use crate::support::*;

const MODES: [PermissionMode; 3] =
    [PermissionMode::Default, PermissionMode::AcceptEdits, PermissionMode::DontAsk];
const MODELS: [&str; 3] = ["haiku", "sonnet", "opus"];

/// What a conversation's configuration should be.
#[derive(Clone, Copy)]
struct Expected {
    mode: PermissionMode,
    model: &'static str,
    denies_echo: bool,
    rhymes: bool,
}

/// Runs a turn with random options, and checks what the CLI reported, what it ran, and what the model was sent.
async fn check_turn(lab: &Lab, session: &Session, mut expected: Expected, random: &mut fastrand::Rng) {
    let mut own = Options::new();
    if random.u8(..3) == 0 {
        expected.mode = random.choice(MODES).unwrap();
        own = own.permission_mode(expected.mode);
    }
    if random.u8(..3) == 0 {
        expected.model = random.choice(MODELS).unwrap();
        own = own.model(expected.model);
    }
    if random.u8(..4) == 0 {
        expected.denies_echo = true;
        own = own.disallowed_tools(["Bash(echo *)"]);
    }
    if random.u8(..6) == 0 {
        expected.rhymes = true;
        own = own.append_system_prompt("Rhyme.");
    }
    let mut turn = session.stream_with("go", own);
    assert_eq!(next(&mut turn, "init").await["permissionMode"], json!(expected.mode));
    assert_eq!(turn.done().await.unwrap().text != "ran", expected.denies_echo);
    assert_contains(lab.last_request().model, expected.model);
    assert_eq!(lab.last_request().system.contains("Rhyme."), expected.rhymes);
}

async fn play(lab: &Lab, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let sessions = [lab.claude.session(), lab.claude.session()];
    let mut bases =
        [Expected { mode: PermissionMode::Default, model: "opus", denies_echo: false, rhymes: false }; 2];
    let mut current = 0;
    for step in 0..36 {
        let action = random.u8(..14);
        println!("seed {seed}, step {step}, action {action}");
        let session = &sessions[current];
        let mode = random.choice(MODES).unwrap();
        let model = random.choice(MODELS).unwrap();
        match action {
            // Controls are not awaited, and must still apply to the next prompt.
            0 => {
                drop(session.set_permission_mode(mode));
                bases[current].mode = mode;
            }
            1 => {
                drop(session.set_model(Some(model)));
                bases[current].model = model;
            }
            2 => {
                drop(lab.claude.set_permission_mode(mode));
                bases = bases.map(|base| Expected { mode, ..base });
            }
            3 => assert_invalid(session.apply_flag_settings(object(json!({"env": 5}))).await, "settings"),
            4 => lab.kill_clis().await,
            // The other conversation's next turn takes this one's process away.
            5 => current = 1 - current,
            // A control in a running turn outlasts the turn, and the turn's own options do not.
            6 => {
                let mut turn =
                    session.stream_with("count", Options::new().model(model).permission_mode(MODES[1]));
                next(&mut turn, "text").await;
                turn.set_permission_mode(mode).await.unwrap();
                bases[current].mode = mode;
                turn.interrupt();
                turn.done().await.unwrap();
            }
            _ => check_turn(lab, session, bases[current], &mut random).await,
        }
    }
}

#[tokio::test]
async fn the_configuration_is_the_base_plus_the_turns_options_and_the_cap_holds() {
    let given = Options::new().max_processes(1).model("opus").timeout(PATIENCE);
    for seed in [1, 2] {
        let lab = Lab::with(json!([slow(), bash("go", "echo ran"), report(), always("ok")]), given.clone());
        let watch_cap = async {
            loop {
                assert!(lab.clis().len() <= 1);
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
        };
        tokio::select! {
            () = play(&lab, seed) => {}
            () = watch_cap => {}
        }
    }
}
