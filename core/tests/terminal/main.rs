//! The real interactive UI, with the scripted model behind it.

#![cfg(unix)]

mod lifetime;
mod pickers;
mod prompts;
mod random_keys;
mod rig;
mod sharing;
mod soaks;
mod startup;
#[allow(dead_code, unused_imports)]
#[path = "../library/support.rs"]
mod support;
mod turns;
