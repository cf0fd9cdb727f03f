//! The handles that users hold, and what they share: processes, spares and the budget.

mod batch;
mod budget;
mod chat;
mod claude;
mod controls;
mod dialogue;
mod exchange;
mod freshness;
mod history;
mod mirroring;
mod pending;
mod pool;
mod retry;
mod schedule;
mod session;
mod shelf;
mod turn;
mod worker;

pub use self::{
    batch::Batch,
    chat::{ChatEvents, ChatHandle, PendingTurn},
    claude::Claude,
    controls::Controls,
    pending::Pending,
    schedule::{Interval, ScheduledJob},
    session::{Session, StreamHandle},
};
#[cfg(feature = "cli")]
pub(crate) use dialogue::transcript_directory;
#[cfg(feature = "boundary")]
pub(crate) use turn::Turn;
