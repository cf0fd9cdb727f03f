//! The list of types that reach the other languages.

use schemars::generate::SchemaSettings;

use super::*;

/// The JSON Schema of every public type, by name. `x-input` marks what callers hand in,
/// `x-session-store` what also takes the host's session store,
/// `x-path` strings that name files, and `x-duration` a number of milliseconds that each language spells its own way.
#[doc(hidden)]
pub fn catalog() -> JsonObject {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    macro_rules! add {
        ($($name:ty),* $(,)?) => { $(generator.subschema_for::<$name>();)* };
    }
    add!(Options, Event, Error, Delivery);
    add!(Decision, PermissionRequest, HookEvent, HookInput, HookOutput, ToolOutput, Execution);
    add!(AccountInfo, ModelInfo, AgentInfo, CommandInfo, McpServerStatus, ContextUsage, RewindResult);
    add!(PlanUsage);
    add!(InitializationResult, ReloadedPlugins, McpResourceContent);
    add!(BatchOptions, BatchOutcome, BudgetStatus, Tick, TelemetryRecord);
    add!(TerminalOptions, TerminalPromptOptions, TerminalInfo, TerminalEvent);
    add!(Reply, ModelRequest);
    add!(
        SubcommandOptions,
        ConfigScope,
        SubcommandOutput,
        VersionInfo,
        AuthStatus,
        DoctorReport,
        RunningAgent
    );
    add!(
        McpServerSummary,
        McpServerDetails,
        InstalledPlugin,
        AvailablePlugin,
        PluginChange,
        PluginValidation
    );
    add!(Marketplace, AgentProcOptions);
    add!(ProjectInfo, SessionInfo, SessionMessage, SessionToolCall, SubagentInfo, UsageReport, SearchHit);
    add!(HistoryOptions, ListSessionsOptions, SessionMessagesOptions, FollowSessionOptions);
    add!(UsageOptions, SearchSessionsOptions, ForkSessionOptions);
    add!(Timeline, TimelineChange, TimelineOptions, SessionTimelineOptions);
    add!(ImportedMessage, ImportMessagesOptions);
    generator.take_definitions(true)
}
