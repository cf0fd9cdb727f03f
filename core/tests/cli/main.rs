//! Behaviour on the real CLI, with the scripted model behind it.

mod scenarios;
mod support;
