//! One running CLI: how it is started, the task that drives it, and the handle that talks to that task.

pub(crate) mod account;
mod activity;
pub(crate) mod answers;
mod assignment;
mod background;
mod diagnose;
mod gate;
mod grants;
pub(crate) mod guards;
mod handle;
pub(crate) mod hooks;
mod keeping;
mod modes;
mod offer;
mod plan;
mod readiness;
mod recorded_prompt;
mod replay;
pub(crate) mod requests;
pub(crate) mod running;
pub(crate) mod shell;
mod spare;
mod start;
mod subscribers;
mod sync;
mod task;
mod thinking;
mod tools;
mod traceparent;
mod verify;

pub(crate) use self::{
    activity::Respondent,
    assignment::{Assignment, Notice},
    gate::Recorder,
    grants::Grants,
    handle::{Answer, DriverHandle},
    keeping::Asked,
    plan::{Plan, PlanInputs, wanted_live},
    replay::Replay,
    start::{Start, is_old},
    subscribers::{EventFeed, Subscribers, USUAL_WEIGHT},
    sync::Refusals,
};
pub(crate) use crate::telemetry::warn;
