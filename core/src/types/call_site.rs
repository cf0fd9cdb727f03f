//! Records the context in which a call was made, so that its callbacks can run in the same context.

use std::sync::Arc;

use tokio::runtime::{Handle, RuntimeFlavor};
use tracing::Span;

use super::Options;

/// A binding's record of a call's context, such as Python's context variables.
pub(crate) trait HostContext: Send + Sync {
    /// The id of the context in the binding.
    #[cfg(feature = "boundary")]
    fn number(&self) -> u64;
}

/// The context of one call. Nothing that is shared between calls, such as a spare, may keep one.
#[derive(Clone)]
pub(crate) struct CallSite(Arc<Captured>);

struct Captured {
    span: Span,
    /// The id of one of Towline's spans, which a binding makes the current span.
    #[cfg_attr(not(feature = "boundary"), expect(dead_code))]
    span_id: Option<String>,
    runtime: Option<Handle>,
    host_context: Option<Arc<dyn HostContext>>,
}

impl CallSite {
    /// The context of the Rust code that is running now.
    pub fn capture() -> Self {
        // A single-threaded runtime is not used, because it runs its tasks only while something blocks on it.
        let runtime = Handle::try_current()
            .ok()
            .filter(|runtime| runtime.runtime_flavor() == RuntimeFlavor::MultiThread);
        Self(Arc::new(Captured { span: Span::current(), span_id: None, runtime, host_context: None }))
    }

    #[cfg(feature = "boundary")]
    pub fn in_host(context: impl HostContext + 'static) -> Self {
        let host_context: Option<Arc<dyn HostContext>> = Some(Arc::new(context));
        Self(Arc::new(Captured { span: Span::none(), span_id: None, runtime: None, host_context }))
    }

    /// The same context, inside one of Towline's spans.
    pub fn within(&self, span: Span, span_id: &str) -> Self {
        Self(Arc::new(Captured {
            span: if span.is_disabled() { self.span() } else { span },
            span_id: Some(span_id.into()),
            runtime: self.0.runtime.clone(),
            host_context: self.0.host_context.clone(),
        }))
    }

    #[cfg(feature = "boundary")]
    pub fn span_id(&self) -> Option<&str> {
        self.0.span_id.as_deref()
    }

    #[cfg(feature = "boundary")]
    pub fn host_number(&self) -> Option<u64> {
        self.0.host_context.as_ref().map(|context| context.number())
    }

    pub fn span(&self) -> Span {
        self.0.span.clone()
    }

    /// The caller's runtime, if it can be relied on to run a task.
    pub fn runtime(&self) -> Option<&Handle> {
        self.0.runtime.as_ref()
    }
}

impl PartialEq for CallSite {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Options {
    /// Whether any of the host's code is among these options.
    pub(crate) fn has_callbacks(&self) -> bool {
        self.can_use_tool.is_some()
            || self.hook_callbacks.is_some()
            || self.functions.is_some()
            || self.tool_servers.is_some()
            || self.check_output.is_some()
            || self.on_telemetry.is_some()
            || self.current_traceparent.is_some()
            || self.tracer.is_some()
            || self.stderr.is_some()
            || self.spawn.is_some()
            || self.session_store.is_some()
            || self.executor.is_some()
    }

    /// Records the current context, unless a binding has given its own.
    pub(crate) fn capture_call_site(mut self) -> Self {
        self.call_site.get_or_insert_with(CallSite::capture);
        self
    }

    /// A copy of these options that is safe to keep after their call has ended.
    pub(crate) fn without_call_site(&self) -> Self {
        Self { call_site: None, ..self.clone() }
    }
}
