//! The handles that users hold, and what stands behind them.
//!
//! Each module imports only from those below it in this list:
//!
//! - `claude`, `session`, `chat`, `batch`, `schedule`, `history`, `typed`, `debug`: the handles.
//! - `controls`: the runtime controls, which only send messages.
//! - `registry`: a client's configuration and its open conversations.
//! - `attempt`: one turn, with its time limit, budget and retries.
//! - `conversation`: the task that owns one conversation's state.
//! - `resources`, `pool`, `budget`, `checkpoints`: what a client's conversations share.

mod attempt;
mod batch;
mod budget;
mod chat;
mod checkpoints;
mod claude;
mod controls;
mod conversation;
mod debug;
mod history;
mod pending;
mod plan_usage;
mod pool;
mod pricing;
mod progress;
mod registry;
mod resources;
mod schedule;
mod session;
mod timeline;
mod typed;
mod ui_stream;

#[cfg(feature = "cli")]
pub(crate) use self::batch::{Checkpoint, CheckpointIndex, Fingerprint, JobInfo, Jobs, KeyGenerator};
#[cfg(feature = "boundary")]
pub(crate) use self::{attempt::Turn, controls::NamedArguments};
pub use self::{
    batch::Batch,
    chat::{ChatEvents, ChatHandle, PendingTurn},
    claude::Claude,
    controls::Controls,
    pending::Pending,
    schedule::{Interval, ScheduledJob},
    session::{Session, StreamHandle},
};
pub use ui_stream::UiMessageStream;
