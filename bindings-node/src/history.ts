// Claude Code's stored sessions. No process is started, and the work runs off the event loop.

import { Feed, owningReader } from './feed.js'
import type {
  FollowSessionOptions,
  ForkSessionOptions,
  HistoryOptions,
  HistoryProblem,
  ImportedMessage,
  ImportMessagesOptions,
  ListSessionsOptions,
  ProjectInfo,
  SearchHit,
  SearchSessionsOptions,
  SessionInfo,
  SessionMessage,
  SessionMessagesOptions,
  SessionTimelineOptions,
  SessionToolCall,
  SubagentInfo,
  Timeline,
  UsageOptions,
  UsageReport,
} from './generated/types.js'
import { Link } from './link.js'
import { openAlone } from './scope.js'
import { refuseAborted } from './signal.js'
import { readTimeline } from './watch.js'

/** An array of what was found, with the damage that was met on the way. */
export type Listing<T> = T[] & { readonly problems: readonly HistoryProblem[] }

/** Messages for `for await`. Leaving the loop stops the reading. */
export interface MessageStream extends AsyncIterableIterator<SessionMessage> {
  /** The damage that has been met so far. */
  readonly problems: readonly HistoryProblem[]
}

/** Stops a `MessageStream`, which then fails with an `AbortError`. */
export interface StreamSignal {
  signal?: AbortSignal | undefined
}

/** @internal */
export async function listing<T>(open: () => Link): Promise<Listing<T>> {
  const feed = new Feed<T, HistoryProblem[]>(open())
  feed.reading = true
  const problems = await feed.finish()
  return Object.defineProperty(feed.items, 'problems', { value: problems }) as Listing<T>
}

function list<T>(method: string, params: object, options: HistoryOptions | undefined): Promise<Listing<T>> {
  return listing(() => openAlone(method, params, options))
}

/** @internal */
export async function ask<T>(
  method: string,
  params: object,
  options: HistoryOptions | undefined,
): Promise<T> {
  return await new Feed<never, T>(openAlone(method, params, options)).finish()
}

function stream(
  method: string,
  sessionId: string,
  { signal, ...options }: HistoryOptions & StreamSignal,
): MessageStream {
  refuseAborted(signal)
  const link = openAlone(method, { sessionId }, options)
  const reader: object = owningReader(new Feed<SessionMessage, unknown>(link, { signal }))
  return Object.defineProperty(reader, 'problems', { get: () => link.call('problems') }) as MessageStream
}

/** The directories that have sessions, the most recently used first. */
export function listProjects(options?: HistoryOptions): Promise<Listing<ProjectInfo>> {
  return list('listProjects', {}, options)
}

/** Whether the directory has a session. */
export function projectExists(project: string | URL, options?: HistoryOptions): Promise<boolean> {
  return ask('projectExists', { project }, options)
}

/** Sessions, the most recently written first. */
export function listSessions(options?: ListSessionsOptions): Promise<Listing<SessionInfo>> {
  return list('listSessions', {}, options)
}

/** Whether the text has the form of a session's id, a UUID with hyphens. */
export function isValidSessionId(text: string): boolean {
  return Link.root().call('isValidSessionId', { text })
}

/** Whether a transcript with this id is stored. */
export function sessionExists(sessionId: string, options?: HistoryOptions): Promise<boolean> {
  return ask('sessionExists', { sessionId }, options)
}

/** A summary of one session, from the whole of its transcript. */
export function getSessionInfo(sessionId: string, options?: HistoryOptions): Promise<SessionInfo> {
  return ask('getSessionInfo', { sessionId }, options)
}

/** The POSIX shell command that opens the session in a terminal. */
export function getResumeCommand(sessionId: string, options?: HistoryOptions): Promise<string> {
  return ask('getResumeCommand', { sessionId }, options)
}

/** A session's messages, one for each line of its transcript. */
export function getSessionMessages(
  sessionId: string,
  options?: SessionMessagesOptions,
): Promise<Listing<SessionMessage>> {
  return list('getSessionMessages', { sessionId }, options)
}

/** Like `getSessionMessages`, without holding them all. */
export function iterSessionMessages(
  sessionId: string,
  options: SessionMessagesOptions & StreamSignal = {},
): MessageStream {
  return stream('getSessionMessages', sessionId, options)
}

/** One message of a session or of its subagents, with its images, its whole output and its raw line. */
export function getSessionMessage(
  sessionId: string,
  uuid: string,
  options?: HistoryOptions,
): Promise<SessionMessage> {
  return ask('getSessionMessage', { sessionId, uuid }, options)
}

/** A stored conversation as a chat window shows it. With `limit`, only its end is decoded. */
export function getTimeline(sessionId: string, options?: SessionTimelineOptions): Promise<Timeline> {
  return readTimeline(() => openAlone('getTimeline', { sessionId }, options))
}

/** A session's tool calls, each with its result. `offset` and `limit` count calls. */
export function getToolCalls(
  sessionId: string,
  options?: SessionMessagesOptions,
): Promise<Listing<SessionToolCall>> {
  return list('getToolCalls', { sessionId }, options)
}

/** The subagents of a session, as a tree: each holds the ones that it started. */
export function listSubagents(sessionId: string, options?: HistoryOptions): Promise<Listing<SubagentInfo>> {
  return list('listSubagents', { sessionId }, options)
}

/** The messages of one of a session's subagents. */
export function getSubagentMessages(
  sessionId: string,
  agentId: string,
  options?: SessionMessagesOptions,
): Promise<Listing<SessionMessage>> {
  return list('getSubagentMessages', { sessionId, agentId }, options)
}

/** Tokens and dollars: in all, and by day, project, session and model. */
export function getUsage(options?: UsageOptions): Promise<UsageReport> {
  return ask('getUsage', {}, options)
}

/** The messages whose text contains `query`, from the newest session on. */
export function searchSessions(query: string, options?: SearchSessionsOptions): Promise<Listing<SearchHit>> {
  return list('searchSessions', { query }, options)
}

/** A session's messages in file order, as they are written. */
export function followSession(
  sessionId: string,
  options: FollowSessionOptions & StreamSignal = {},
): MessageStream {
  return stream('followSession', sessionId, options)
}

/** Gives the session a title, as `/rename` does. */
export function renameSession(sessionId: string, title: string, options?: HistoryOptions): Promise<void> {
  return ask('renameSession', { sessionId, title }, options)
}

/** Sets the session's one tag, or with `null` clears it. */
export function tagSession(sessionId: string, tag: string | null, options?: HistoryOptions): Promise<void> {
  return ask('tagSession', { sessionId, tag }, options)
}

/** Copies one branch of the session to a new session that can be resumed. */
export function forkSession(sessionId: string, options?: ForkSessionOptions): Promise<SessionInfo> {
  return ask('forkSession', { sessionId }, options)
}

/** Deletes the session's transcript, its subagents and its spilled output. */
export function deleteSession(sessionId: string, options?: HistoryOptions): Promise<void> {
  return ask('deleteSession', { sessionId }, options)
}

/** Makes a conversation that can be resumed, in which the model sees these messages with their roles. */
export function importMessages(
  messages: readonly ImportedMessage[],
  options?: ImportMessagesOptions,
): Promise<SessionInfo> {
  return ask('importMessages', { messages }, options)
}

/** Copies a session from `configDir` to `sessionStore`, with its subagents and spilled output. */
export function importSession(sessionId: string, options: HistoryOptions): Promise<void> {
  return ask('importSession', { sessionId }, options)
}
