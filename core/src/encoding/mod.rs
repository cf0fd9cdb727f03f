//! Reading JSON quickly, and writing it safely.

pub mod json;
pub mod order;
pub mod printable;
