import type { Effort, PermissionMode } from './generated/types.js'

export const PERMISSION_DEFAULT = 'default' satisfies PermissionMode
export const PERMISSION_ACCEPT_EDITS = 'acceptEdits' satisfies PermissionMode
export const PERMISSION_PLAN = 'plan' satisfies PermissionMode
export const PERMISSION_AUTO = 'auto' satisfies PermissionMode
export const PERMISSION_DONT_ASK = 'dontAsk' satisfies PermissionMode
export const PERMISSION_BYPASS = 'bypassPermissions' satisfies PermissionMode

export const EFFORT_LOW = 'low' satisfies Effort
export const EFFORT_MEDIUM = 'medium' satisfies Effort
export const EFFORT_HIGH = 'high' satisfies Effort
export const EFFORT_XHIGH = 'xhigh' satisfies Effort
export const EFFORT_MAX = 'max' satisfies Effort

/** A scheduled job's run has succeeded. */
export const SCHED_RESULT = 'result'
/** A scheduled job's run has failed. */
export const SCHED_ERROR = 'error'

/** The name of the `diagnostics_channel` that gets each `TelemetryRecord`. */
export const TELEMETRY_CHANNEL = 'towline'
