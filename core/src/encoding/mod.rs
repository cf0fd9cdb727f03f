//! Reading JSON quickly, and writing it safely.

pub mod json;
pub mod order;
pub mod parts;
pub mod printable;
