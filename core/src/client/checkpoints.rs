//! The turns that `rewind_files` can go back to, even after their conversation has closed.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;

use crate::{launch::Ambient, system::host_env, types::*};

const REMEMBERED_TURNS: usize = 1024;

#[derive(Clone)]
pub(super) struct Checkpoint {
    pub session_id: String,
    pub turn_id: String,
    /// The UUID by which the CLI knows the prompt. It differs from `turn_id` after a retry.
    pub prompt_id: String,
    /// Whether it is this client's first turn in the conversation.
    pub is_first: bool,
    pub options: Arc<Options>,
    pub ambient: Arc<Ambient>,
}

impl Checkpoint {
    /// One `session_key` gives the same id in every config directory, so the id alone does not name a conversation.
    pub fn belongs_to(&self, session_id: &str, options: &Options) -> bool {
        let place = |options: &Options| {
            let variable = |name: &str| options.env.as_ref().and_then(|env| env.get(name)).cloned();
            (options.config_dir.clone(), variable("CLAUDE_CONFIG_DIR"), variable(host_env::HOME))
        };
        self.session_id == session_id && place(&self.options) == place(options)
    }
}

#[derive(Default)]
pub(super) struct Checkpoints(Mutex<VecDeque<Checkpoint>>);

impl Checkpoints {
    /// `is_first` comes in as whether the turn is the first of its handle.
    pub fn record(&self, mut checkpoint: Checkpoint) {
        let mut known = self.0.lock();
        let is_full = known.len() == REMEMBERED_TURNS;
        // Once turns have been forgotten, a resumed conversation may have had one among them.
        let may_have_earlier = is_full && checkpoint.options.resumes();
        let has_earlier =
            known.iter().any(|other| other.belongs_to(&checkpoint.session_id, &checkpoint.options));
        checkpoint.is_first &= !has_earlier && !may_have_earlier;
        if is_full {
            known.pop_front();
        }
        known.push_back(checkpoint);
    }

    /// Finds a turn by its id, or a conversation's first turn by the conversation's id.
    pub fn find(&self, id: &str) -> Result<Option<Checkpoint>> {
        let known = self.0.lock();
        let is_meant = |at: &&Checkpoint| at.turn_id == id || (at.is_first && at.session_id == id);
        let Some(found) = known.iter().find(is_meant) else { return Ok(None) };
        if known.iter().any(|other| other.session_id == id && !found.belongs_to(id, &other.options)) {
            return Err(Error::invalid(
                "id",
                "names conversations in several config directories; give a `turn_id`",
            ));
        }
        Ok(Some(found.clone()))
    }
}
