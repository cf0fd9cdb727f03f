// Written by `cargo xtask generate` from core/src/types. Do not edit.

/** The next piece of the reply. */
export const EVENT_TEXT = 'text'
/** The next piece of the model's reasoning. */
export const EVENT_THINKING = 'thinking'
/** The next piece of a tool call's arguments, as the model writes them. `tool_use` follows, unless the reply breaks off. */
export const EVENT_TOOL_INPUT = 'tool_input'
/** The model calls a tool. */
export const EVENT_TOOL_USE = 'tool_use'
/** A tool has returned. */
export const EVENT_TOOL_RESULT = 'tool_result'
/** The answer to one prompt. */
export const EVENT_RESULT = 'result'
/** Something failed. If it ends a stream's turn, the stream raises the same error next. */
export const EVENT_ERROR = 'error'
/**
 * The reply starts again. Discard the text that has arrived since the last tool result. Any of it that is still valid
 * is sent again as `text`.
 */
export const EVENT_RETRY = 'retry'
/** A user message: an echoed prompt, or something that the CLI added. */
export const EVENT_USER = 'user'
/** In a chat: a call waits for permission. */
export const EVENT_APPROVAL = 'approval'
/** In a chat: Claude has questions. Allow with `answers`. */
export const EVENT_QUESTION = 'question'
/** In a chat: Claude wants to leave plan mode and carry out its plan. */
export const EVENT_PLAN = 'plan'
/** In a chat: an MCP server asks the user for something. Allow with `content`. */
export const EVENT_ELICITATION = 'elicitation'
/** In a chat: a request has been answered, through this handle or another. */
export const EVENT_REQUEST_ANSWERED = 'request_answered'
/** In a chat: a request has ended without an answer, as when its turn is interrupted. */
export const EVENT_REQUEST_CANCELLED = 'request_cancelled'
/** A turn begins. */
export const EVENT_INIT = 'init'
/** What the CLI is busy with, or a new permission mode. */
export const EVENT_STATUS = 'status'
/** The conversation became busy or idle. */
export const EVENT_SESSION_STATE_CHANGED = 'session_state_changed'
/** A prompt moved through the CLI's queue. */
export const EVENT_COMMAND_LIFECYCLE = 'command_lifecycle'
/** A subagent or a background command has started. */
export const EVENT_TASK_STARTED = 'task_started'
/** A task is still running. */
export const EVENT_TASK_PROGRESS = 'task_progress'
/** A task's state changed. */
export const EVENT_TASK_UPDATED = 'task_updated'
/** A task has ended. */
export const EVENT_TASK_NOTIFICATION = 'task_notification'
/** The set of running background tasks changed. */
export const EVENT_BACKGROUND_TASKS_CHANGED = 'background_tasks_changed'
/** A tool is still running. */
export const EVENT_TOOL_PROGRESS = 'tool_progress'
/** A summary of some tool calls. */
export const EVENT_TOOL_USE_SUMMARY = 'tool_use_summary'
/** A call was denied without asking anyone. */
export const EVENT_PERMISSION_DENIED = 'permission_denied'
/** A command hook has started. */
export const EVENT_HOOK_STARTED = 'hook_started'
/** A command hook is still running. */
export const EVENT_HOOK_PROGRESS = 'hook_progress'
/** A command hook has ended. */
export const EVENT_HOOK_RESPONSE = 'hook_response'
/** The conversation was compacted. */
export const EVENT_COMPACT_BOUNDARY = 'compact_boundary'
/** The conversation was cleared. The next `init` has the new id. */
export const EVENT_CONVERSATION_RESET = 'conversation_reset'
/** In a terminal: the conversation has been rewound to before a prompt, as with `/rewind`. */
export const EVENT_CONVERSATION_REWOUND = 'conversation_rewound'
/** The state of a subscription's usage limit changed. */
export const EVENT_RATE_LIMIT = 'rate_limit'
/** The CLI is renewing its credentials. */
export const EVENT_AUTH_STATUS = 'auth_status'
/** The CLI switched to a model of `fallback_model`. */
export const EVENT_MODEL_FALLBACK = 'model_fallback'
/** The model refused, and another takes over. */
export const EVENT_MODEL_REFUSAL_FALLBACK = 'model_refusal_fallback'
/** The model refused, and no other takes over. */
export const EVENT_MODEL_REFUSAL_NO_FALLBACK = 'model_refusal_no_fallback'
/** How much the model has thought. */
export const EVENT_THINKING_TOKENS = 'thinking_tokens'
/** A remark by the CLI. */
export const EVENT_INFORMATIONAL = 'informational'
/** Something that the terminal UI would show as a notification. */
export const EVENT_NOTIFICATION = 'notification'
/** What a command such as `/usage` printed. */
export const EVENT_LOCAL_COMMAND_OUTPUT = 'local_command_output'
/** The set of commands changed. */
export const EVENT_COMMANDS_CHANGED = 'commands_changed'
/** A likely next prompt, with `prompt_suggestions`. */
export const EVENT_PROMPT_SUGGESTION = 'prompt_suggestion'
/** The goal that Claude works towards changed. */
export const EVENT_ACTIVE_GOAL = 'active_goal'
/** Memories were added to the context. */
export const EVENT_MEMORY_RECALL = 'memory_recall'
/** Output files were uploaded. */
export const EVENT_FILES_PERSISTED = 'files_persisted'
/** The CLI is installing plugins. */
export const EVENT_PLUGIN_INSTALL = 'plugin_install'
/** The user finished at the URL that an MCP server had asked them to open. */
export const EVENT_ELICITATION_COMPLETE = 'elicitation_complete'
/** A slow control request is still being served. */
export const EVENT_CONTROL_REQUEST_PROGRESS = 'control_request_progress'
/** Entries were added to a transcript. Only with the CLI's `session-mirror` flag. */
export const EVENT_TRANSCRIPT_MIRROR = 'transcript_mirror'
/** Transcript entries could not be mirrored. */
export const EVENT_MIRROR_ERROR = 'mirror_error'
/** The CLI could not write to disk. */
export const EVENT_SESSION_WRITES_LOST = 'session_writes_lost'
/** A plugin asks for its part of the UI to be drawn again. */
export const EVENT_UI_INVALIDATE = 'ui_invalidate'
/** The CLI is about to exit. */
export const EVENT_WORKER_SHUTTING_DOWN = 'worker_shutting_down'
/** A terminal's status has changed. */
export const EVENT_TERMINAL_STATUS = 'terminal_status'
/** In a terminal: an image or a document that came with a prompt. The terminal's `blob` gives its bytes. */
export const EVENT_BLOB = 'blob'
/** One line of the CLI's output, with `include_raw`. The typed events made from it follow. */
export const EVENT_RAW = 'raw'
/** A message or a block that Towline has no type for. */
export const EVENT_UNKNOWN = 'unknown'
