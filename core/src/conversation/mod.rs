//! One running CLI: a task that drives it, and the handle that talks to that task.

pub(crate) mod account;
mod audience;
mod driver;
pub(crate) mod guards;
mod link;
pub(crate) mod requests;
pub(crate) mod running;
mod start;
mod telemetry;
mod tools;

pub(crate) use self::{
    audience::Audience,
    link::{Answer, Host, Link, Observer},
    start::{Start, is_old},
    telemetry::{Measure, warn},
};
#[cfg(feature = "terminal")]
pub(crate) use audience::EventFeed;
