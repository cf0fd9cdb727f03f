//! A client's configuration, and the conversations that its controls reach.

use std::sync::{Arc, Weak};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{
    conversation::{Conversation, Kind},
    resources::Resources,
};
use crate::{
    driver::{Plan, PlanInputs},
    launch::{Ambient, Config, LayerId, Layers, Setting, validate_call},
    types::*,
};

pub(super) struct Registry {
    pub resources: Arc<Resources>,
    /// Whether the client's own options hold any. No control changes that.
    pub has_callbacks: bool,
    /// One lock for both, so that a control reaches each conversation either as a message or in its first configuration.
    state: Mutex<State>,
}

struct State {
    config: Layers,
    conversations: Vec<Weak<Conversation>>,
}

impl State {
    fn open_conversations(&self) -> Vec<Arc<Conversation>> {
        let alive = self.conversations.iter().filter_map(Weak::upgrade);
        alive.filter(|conversation| !conversation.context.closed.is_cancelled()).collect()
    }
}

impl Registry {
    pub fn new(config: Config) -> Arc<Self> {
        let resources = Arc::new(Resources::new(&config.options));
        let has_callbacks = config.options.has_callbacks();
        let state = State { config: Layers::new(config), conversations: Vec::new() };
        Arc::new(Self { resources, has_callbacks, state: Mutex::new(state) })
    }

    pub fn config(&self) -> Config {
        self.state.lock().config.current()
    }

    /// For a forked child, where a thread that held the lock at the fork is gone.
    #[cfg(feature = "boundary")]
    pub fn try_config(&self) -> Option<Config> {
        Some(self.state.try_lock()?.config.current())
    }

    pub fn open(&self, kind: Kind, options: Options, ambient: Arc<Ambient>) -> Arc<Conversation> {
        let defect = validate_call(&options).err();
        let mut state = self.state.lock();
        let mut config = state.config.clone();
        config.push(None, Setting::Options(Box::new(options)));
        let conversation = Conversation::open(&self.resources, kind, config, ambient, defect);
        if state.conversations.len() == state.conversations.capacity() {
            state.conversations.retain(|conversation| conversation.strong_count() > 0);
        }
        state.conversations.push(Arc::downgrade(&conversation));
        conversation
    }

    pub fn open_conversations(&self) -> Vec<Arc<Conversation>> {
        self.state.lock().open_conversations()
    }

    /// Checks the options of a query, and works out its process without starting one. It reads files.
    pub fn plan_query(&self, options: &Options, ambient: Arc<Ambient>) -> Result<(Plan, Arc<Options>)> {
        if self.resources.closed.is_cancelled() {
            return Err(Error::client_closed());
        }
        validate_call(options)?;
        let effective = Arc::new(self.config().merged(options));
        let options = Arc::new(effective.options.clone());
        let inputs = PlanInputs {
            base: None,
            effective,
            ambient,
            is_chat: false,
            session_id: None,
            own_cap: options.max_budget,
            client_budget: self.resources.budget.limit,
        };
        Ok((inputs.plan()?, options))
    }

    /// Applies a setting to the client and all its conversations, or to none of them.
    pub fn set(self: &Arc<Self>, setting: Setting) -> Result<impl Future<Output = Result<()>> + use<>> {
        if self.resources.closed.is_cancelled() {
            return Err(Error::client_closed());
        }
        let mut state = self.state.lock();
        let conversations = state.open_conversations();
        state.config.current().check(&setting)?;
        for conversation in &conversations {
            conversation.snapshot().check(&setting, true)?;
        }
        let id = LayerId::new();
        state.config.push(Some(id), setting.clone());
        let replies = join_all(conversations.iter().map(|each| each.set(id, setting.clone(), true)));
        let registry = self.clone();
        Ok(async move {
            // A conversation that has closed meanwhile has no objection.
            let mut errors = replies.await.into_iter().filter_map(Result::err);
            let refusal = errors.find(|error| !matches!(error, Error::Abort(_)));
            registry.settle(id, refusal.is_none()).await;
            refusal.map_or(Ok(()), Err)
        })
    }

    fn settle(&self, id: LayerId, keep: bool) -> impl Future + use<> {
        let mut state = self.state.lock();
        state.config.settle(id, keep);
        join_all(state.open_conversations().iter().map(|conversation| conversation.settle(id, keep)))
    }
}
