"""The differences between the languages that are meant, each with its reason. Any other fails the test."""

SPELLINGS: dict[str, dict[str, str]] = {
    "rust": {
        "PendingTurn": "Turn",
        "Follower": "MessageStream",
        "MessageReader": "MessageStream",
    },
    "python": {"ChatTurn": "Turn", "McpConfig.to_dict": "McpConfig.to_json"},
    "node": {"ChatTurn": "Turn"},
    "swift": {
        "ChatTurn": "Turn",
        "BatchStream": "Batch",
        "Subcommands": "Commands",
        "McpConfig.json": "McpConfig.to_json",
    },
}
"""What a language calls a handle or a method, and the name that it is compared under."""

NOT_HANDLES = {
    "values: data with no process behind it": "Job Listing ResultEvent TerminalBlob TypedResult JSONValue",
    "errors, whose kinds and fields are generated": "Error Failure *Error",
    "how a language passes its own functions": (
        "Callback CallContext PermissionContext Hook Tool ToolDefinition SdkMcpServer IExecutor QueryExecutor "
        "SpawnedProcess SpawnOptions TerminalListeners"
    ),
    "bases, whose methods are compared on each handle that has them": (
        "Controls ConversationControls Controllable Interruptible Prompting Answering Listenable "
        "TimelineProviding"
    ),
    "Node's events answer themselves": "Answerable",
    "the parts of Swift's iteration": "FeedIterator Listeners LiveSequence",
    "protocols and traits for an argument of several types": "ChatRequest IntoJob *Convertible",
    "what Swift's generated enums share": "OpenEnum",
}

PLUMBING = {"rust": {"new"}, "swift": {"make_async_iterator"}}
"""A constructor or a loop, for which the other languages have syntax."""

ONLY_IN: list[tuple[str, str, str]] = [
    # The names, the languages that have them, and why the others do not.
    (
        "ChatHandle.off ScheduledJob.off StreamHandle.off TerminalHarness.off",
        "node",
        "The custom of Node's emitters. Elsewhere a listener lasts as long as its loop or its handle.",
    ),
    ("ChatHandle.to_duplex StreamHandle.to_readable", "node", "Adapters to Node's own streams."),
    (
        "ChatHandle.ui_message_stream ChatHandle.ui_messages",
        "rust python node",
        "They serve a web page, and Swift apps show the timeline themselves.",
    ),
    ("ChatHandle.to_uimessage_stream_response", "node", "An adapter to the Web's `Response`."),
    ("StreamHandle.on ScheduledJob.on", "python node swift", "Rust has the combinators of `Stream`."),
    ("ChatHandle.on", "node swift", "Rust and Python read a `subscribe()` in a task or a thread."),
    ("TerminalHarness.on", "python node", "It gives listeners what `chat` and `status` give as streams."),
    ("TerminalHarness.chat TerminalHarness.status", "rust swift", "They are the topics of `on` elsewhere."),
    (
        "ChatHandle.done ScheduledJob.done TerminalSession.done TerminalSession.on",
        "swift",
        "Every sequence has `on`, whose handlers run on the actor that awaits `done`.",
    ),
    ("TerminalSession.events", "rust", "The handle is shared by cloning, so it is not itself the stream."),
    (
        "ChatHandle.allow ChatHandle.deny TerminalSession.allow TerminalSession.deny",
        "python swift",
        "Short for `answer`. Node has them on the event, and Rust on `Decision`.",
    ),
    (
        "Turn.account_info Turn.apply_flag_settings Turn.context_usage Turn.control Turn.mcp_server_status "
        "Turn.initialization_result Turn.plan_usage Turn.read_mcp_resource Turn.reload_plugins Turn.reload_skills "
        "Turn.reconnect_mcp_server Turn.rewind_files Turn.session_id Turn.set_mcp_servers Turn.set_model "
        "Turn.set_permission_mode Turn.set_thinking Turn.stop_task Turn.supported_agents "
        "Turn.supported_commands Turn.supported_models Turn.toggle_mcp_server",
        "rust python swift",
        "Node's `send` gives a promise. These act on the whole conversation, and the chat has them.",
    ),
    (
        "Claude.query_as Session.query_as",
        "rust",
        "The others pass a type as `schema` or `as`.",
    ),
    ("Turn.done", "python swift", "Rust awaits the turn itself."),
    ("Turn.text", "python", "It comes with being the base of `StreamHandle`."),
    ("Batch", "rust python swift", "Node gives a plain async iterator."),
    ("Batch.outcomes", "rust", "The others pass `on_progress` and `settle` to `parallel`."),
    ("Claude.parallel_stream_from", "rust", "Elsewhere `parallel_stream` takes async iterators too."),
    ("Claude.parallel_settled", "swift", "A return type cannot depend on the value of `settle`."),
    ("MessageStream.close", "python", "For `with`. Elsewhere leaving the loop or dropping it is prompt."),
    (
        "MessageStream.try_next MessageStream.has_ended",
        "rust",
        "Its iterator blocks, so these are how to poll. The others can await.",
    ),
    ("McpConfig.load", "rust node", "Python and Swift pass the path to the constructor."),
    ("ScriptedModel.start", "rust", "Its constructor."),
    ("ScriptedModel.close", "python node", "Rust and Swift stop it when it is dropped."),
    ("DirectoryStore.path", "rust", "The bindings use it to hand the store back to the core as a path."),
    ("ScriptedModel.home", "rust", "Short for `HOME` in `options`, whose `env` is awkward to read in Rust."),
    ("ScriptedModel.env", "node", "Short for `options.env`, to pass to `child_process`."),
    (
        "functions.tool functions.create_sdk_mcp_server",
        "python node",
        "The official SDKs' names. Rust and Swift construct a `Tool`, and group them in `tool_servers`.",
    ),
    ("functions.sdk_tool", "node", "It takes the arguments of the official SDK's `tool`."),
]
