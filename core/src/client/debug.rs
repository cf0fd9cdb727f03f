//! `Debug` for the handles. It shows ids only, because options and prompts may hold secrets.

use std::fmt::{Debug, Formatter, Result};

use super::{
    batch::Batch,
    chat::{ChatEvents, ChatHandle, PendingTurn},
    claude::Claude,
    controls::Target,
    schedule::ScheduledJob,
    session::{Session, StreamHandle},
};
use crate::types::debug_as_name;

debug_as_name!(Claude, Batch, ChatEvents, ScheduledJob, Target);

impl Debug for Session {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("Session").field("session_id", &self.session_id()).finish_non_exhaustive()
    }
}

impl Debug for ChatHandle {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("ChatHandle").field("session_id", &self.session_id()).finish_non_exhaustive()
    }
}

impl Debug for StreamHandle {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("StreamHandle").field("turn_id", &self.turn_id()).finish_non_exhaustive()
    }
}

impl Debug for PendingTurn {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("PendingTurn").field("turn_id", &self.turn_id()).finish_non_exhaustive()
    }
}
