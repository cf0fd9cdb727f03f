//! One running CLI: a task that drives it, and the handle that talks to that task.

mod audience;
mod driver;
mod guards;
mod link;
mod requests;
mod start;
mod telemetry;
mod tools;

pub(crate) use self::{
    audience::Audience,
    link::{Answer, Host, Link, Observer},
    start::{Start, account},
    telemetry::Measure,
};
