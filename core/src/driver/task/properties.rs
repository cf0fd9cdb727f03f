//! The driver and its state machine against a model of the CLI, under random interleavings and with no I/O.

use futures_util::FutureExt;
use parking_lot::Mutex;
use proptest::prelude::*;

use super::{
    cli_model::{Cli, Step},
    *,
};
use crate::{
    launch::Ambient,
    protocol::{Outcome, Submission},
};

#[derive(Clone, Copy, Debug)]
enum Action {
    /// One that `steers` does not wait for the last to end.
    Prompt {
        waits: bool,
        steers: bool,
    },
    /// Of the prompt that is so many from the last.
    Interrupt(usize),
    Drop(usize),
    /// The host reads one line.
    Deliver,
    /// The callback that has run longest returns, or throws.
    Answer {
        throws: bool,
    },
    Exit,
    Cli(Step),
}

struct Prompt {
    feed: EventFeed,
    answer: oneshot::Receiver<Answer>,
    has_ended: bool,
}

/// The host's callbacks that are running. Each takes whether to throw.
type Calls = Arc<Mutex<Vec<oneshot::Sender<bool>>>>;

struct World {
    driver: Driver,
    outbox: mpsc::UnboundedReceiver<Vec<u8>>,
    cli: Cli,
    calls: Calls,
    prompts: Vec<Prompt>,
    /// How many replies each request has had that this process made.
    replies: HashMap<String, usize>,
    /// Why a prompt may end with no answer.
    is_disturbed: bool,
}

fn callback<I: Send + 'static, O: Clone + Send + Sync + 'static>(calls: &Calls, answer: O) -> Callback<I, O> {
    let calls = calls.clone();
    Callback::inline(move |_, _| {
        let (call, throws) = oneshot::channel();
        let answer = answer.clone();
        calls.lock().push(call);
        async move { if throws.await? { Err("on purpose".into()) } else { Ok(answer) } }
    })
}

impl World {
    fn new(prompts: Vec<Prompt>) -> Self {
        let calls = Calls::default();
        let hook = Hook::new(HookEvent::PreToolUse, callback(&calls, HookOutput::default()));
        let options = Options::new()
            .command_prefix(["unused"])
            .can_use_tool(callback(&calls, Decision::allow()))
            .hook_callbacks([hook]);
        let launch = Launch::new(&options, &Ambient::capture()).unwrap();
        let (writes, outbox) = mpsc::unbounded_channel();
        let mut driver = Driver::new(Shared::new(launch, None), writes);
        driver.handle(Command::Assign(Assignment { options: options.into(), ..Assignment::default() }));
        Self {
            driver,
            outbox,
            cli: Cli::default(),
            calls,
            prompts,
            replies: HashMap::new(),
            is_disturbed: false,
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Prompt { waits, steers } if steers || !self.driver.machine.has_prompts() => {
                self.prompt(waits)
            }
            Action::Prompt { .. } => {}
            Action::Interrupt(age) | Action::Drop(age) => {
                let Some(key) = self.prompts.len().checked_sub(age) else { return };
                if matches!(action, Action::Drop(_)) {
                    self.prompts[key].feed.abandon();
                }
                self.driver.handle(Command::Interrupt(Some(key as u64)));
            }
            Action::Deliver => self.deliver(),
            Action::Answer { throws } => {
                let mut calls = self.calls.lock();
                calls.retain(|call| !call.is_closed());
                _ = (!calls.is_empty()).then(|| calls.remove(0).send(throws));
            }
            Action::Exit => {
                // What it wrote last is still read, but no longer served.
                self.is_disturbed = true;
                while !self.cli.stdout.is_empty() {
                    self.deliver();
                }
                let calls = self.calls.lock().len();
                self.driver.close(&Error::execution("exited"));
                assert_eq!(self.calls.lock().len(), calls, "a callback ran for a process that is gone");
                self.collect();
                assert!(self.prompts.iter().all(|prompt| prompt.has_ended), "a prompt outlived its process");
                *self = Self::new(std::mem::take(&mut self.prompts));
            }
            Action::Cli(step) => self.cli.take(step),
        }
        self.driver.dispatch();
        while let Some(Some(served)) = self.driver.requests.running.next().now_or_never() {
            self.driver.reply(served);
            self.driver.dispatch();
        }
        self.collect();
    }

    fn prompt(&mut self, waits_for_subagents: bool) {
        let key = self.prompts.len() as u64;
        let (sender, answer) = oneshot::channel();
        let feed = EventFeed::new();
        let submission =
            Submission { id: key.to_string(), key, waits_for_subagents, collects_messages: false };
        let message = json!(submission.id);
        let subscribers = Arc::new(Subscribers::default());
        subscribers.add(feed.clone());
        self.driver.handle(Command::Prompt {
            call_site: None,
            span: None,
            submission,
            message: Some(message),
            subscribers: Some(subscribers),
            answer: sender,
        });
        self.prompts.push(Prompt { feed, answer, has_ended: false });
    }

    fn deliver(&mut self) {
        let Some(line) = self.cli.stdout.pop_front() else { return };
        if line["type"] == "control_request" {
            self.replies.insert(line["request_id"].as_str().unwrap().into(), 0);
        }
        self.driver.machine.handle_line(line.to_string().as_bytes()).unwrap();
    }

    /// Passes on what the driver has written, and checks what the prompts have got.
    fn collect(&mut self) {
        while let Ok(line) = self.outbox.try_recv() {
            let line: Value = serde_json::from_slice(&line).unwrap();
            if let Some(id) = line["response"]["request_id"].as_str() {
                let count = self.replies.get_mut(id).expect("a reply to no request");
                *count += 1;
                assert_eq!(*count, 1, "a second reply");
            }
            self.is_disturbed |= line["request"]["subtype"] == "interrupt";
            self.cli.stdin.push_back(line);
        }
        for (key, prompt) in self.prompts.iter_mut().enumerate() {
            let is_own = |text: &str| text.split('+').any(|cause| cause == key.to_string());
            for event in prompt.feed.drain().0 {
                assert!(!prompt.has_ended, "{key} got an event after its end");
                assert!(!matches!(&event, Event::Text(piece) if !is_own(&piece.text)), "{key} got {event:?}");
            }
            match prompt.answer.try_recv() {
                Ok(Answer { outcome: Outcome { result, error, .. }, .. }) => {
                    let is_cut_short = self.is_disturbed && (error.is_some() || result.interrupted);
                    let is_blank = is_cut_short && result.text.is_empty();
                    assert!(is_blank || is_own(&result.text), "{key} got {:?}, {error:?}", result.text);
                    prompt.has_ended = true;
                }
                Err(oneshot::error::TryRecvError::Closed) => assert!(prompt.has_ended, "{key} was forgotten"),
                Err(oneshot::error::TryRecvError::Empty) => {}
            }
        }
    }

    fn is_settled(&self) -> bool {
        self.prompts.iter().all(|prompt| prompt.has_ended) && self.replies.values().all(|count| *count == 1)
    }
}

fn action() -> impl Strategy<Value = Action> {
    let step = prop_oneof![
        12 => Just(Step::Read),
        8 => Just(Step::Begin),
        1 => Just(Step::Fold),
        6 => Just(Step::Speak),
        4 => any::<bool>().prop_map(|is_subagent| Step::StartTask { is_subagent }),
        4 => (0..4_usize).prop_map(Step::Ask),
        1 => Just(Step::Withdraw),
        5 => Just(Step::Finish),
        3 => Just(Step::FinishTask),
    ];
    prop_oneof![
        12 => (any::<bool>(), prop::bool::weighted(0.15)).prop_map(|(waits, steers)| Action::Prompt { waits, steers }),
        2 => (1..3_usize).prop_map(Action::Interrupt),
        1 => (1..3_usize).prop_map(Action::Drop),
        80 => Just(Action::Deliver),
        4 => prop::bool::weighted(0.25).prop_map(|throws| Action::Answer { throws }),
        1 => Just(Action::Exit),
        90 => step.prop_map(Action::Cli),
    ]
}

/// Takes the actions, and then lets the CLI and the callbacks finish what they have.
fn settle(actions: impl IntoIterator<Item = Action>) {
    // A hook's time limit needs a clock, although it never passes here.
    let _clock = crate::system::runtime::runtime().enter();
    let mut world = World::new(Vec::new());
    for action in actions {
        world.act(action);
    }
    for _ in 0..400 {
        for step in [Step::Read, Step::Begin, Step::Finish, Step::FinishTask] {
            world.act(Action::Cli(step));
        }
        while !world.cli.stdout.is_empty() {
            world.act(Action::Deliver);
        }
        world.act(Action::Answer { throws: false });
        if world.is_settled() {
            break;
        }
    }
    assert!(world.is_settled(), "something waits for ever; replies: {:?}", world.replies);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_prompt_ends_once_with_its_own_answer_and_every_request_gets_one_reply(
        actions in prop::collection::vec(action(), 0..250),
    ) {
        settle(actions);
    }
}

#[test]
fn of_two_prompts_that_wait_for_subagents_each_gets_the_turn_about_its_own() {
    let turn =
        [Step::Read, Step::Begin, Step::StartTask { is_subagent: true }, Step::Finish].map(Action::Cli);
    let prompt = Action::Prompt { waits: true, steers: true };
    settle([prompt].into_iter().chain(turn).cycle().take(10));
}
