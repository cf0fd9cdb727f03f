// The shapes of the functions that Towline calls.

import type { Decision, HookEvent, HookInput, HookOutput, PermissionRequest } from './generated/types.js'

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>

/** What every callback knows about its call. */
export interface CallContext {
  /** Aborted once nobody waits for the answer. */
  signal: AbortSignal
  /** The conversation's id, once it has one. */
  sessionId: string | undefined
  /** The tool call that this is about. */
  toolUseId: string | undefined
}

/** Decides a call that would ask for permission. If it throws, the call is blocked and the turn fails. */
export type CanUseTool = (
  toolName: string,
  input: Record<string, unknown>,
  context: CallContext & PermissionRequest,
) => Awaitable<Decision>

/** Runs at a hook event. With no answer, things go on as they would. */
export type HookCallback<E extends HookEvent = HookEvent> = (
  input: Extract<HookInput, { hook_event_name: E }>,
  toolUseId: string | undefined,
  context: CallContext,
) => Awaitable<HookOutput | undefined> | Awaitable<void>

/** Functions for one hook event. */
export interface HookCallbackMatcher<E extends HookEvent = HookEvent> {
  /** A pattern for the tool's name, or for what else the event matches on. Defaults to everything. */
  matcher?: string | undefined
  /** The time limit for one call. A call that passes it has failed. */
  timeoutMs?: number | undefined
  /** The functions. */
  hooks: readonly HookCallback<E>[]
}

/** Functions to run at hook events, by event. */
export type HookCallbacks = { [E in HookEvent]?: readonly HookCallbackMatcher<E>[] | undefined }
