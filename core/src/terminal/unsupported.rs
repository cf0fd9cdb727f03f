//! Windows has no terminals, because hooks reach the host through `/bin/sh` and FIFOs.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;

use super::shared::{Command, Shared};
use crate::{driver::Subscribers, types::*};

pub(super) fn start(
    _: Options,
    _: TerminalOptions,
    _: Arc<Subscribers>,
    _: UnboundedReceiver<Command>,
) -> Result<Arc<Shared>> {
    Err(Error::execution(
        "The terminal harness is not supported on Windows. Use a session or a chat, or WSL.",
    ))
}
