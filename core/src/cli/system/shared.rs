//! The parts that are the same on every system.

use std::sync::atomic::AtomicI32;

/// The number of the last signal that a `SignalHandlers` has caught.
pub(crate) static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// An unbuffered stream that waits even if Node has made it non-blocking.
pub(crate) struct Blocking<F>(pub F);
