import { ConversationControls } from './controls.js'
import type {
  Decision,
  PendingRequest,
  SessionMessage,
  SessionMessagesOptions,
  Timeline,
  TimelineChange,
  TimelineOptions,
} from './generated/types.js'
import { type Listing, listing } from './history.js'
import type { QueryOptions, ShapeOptions } from './options.js'
import type { QueryResult } from './results.js'
import type { Shape, ShapeOutput } from './schema.js'
import { answer, StreamHandle } from './turn.js'
import { readTimeline, type WatchOptions, watch } from './watch.js'

/** Turns in one conversation. Prompts queue. It keeps its process while in use, and resumes by itself. */
export class Session<S = unknown> extends ConversationControls implements AsyncDisposable {
  /** With a shape as `schema`, `structured` has the shape's fields. */
  query<F extends Shape>(prompt: string, options: ShapeOptions<F>): Promise<QueryResult<ShapeOutput<F>>>
  /** Sends a prompt and gives its answer. */
  query<T = S>(prompt: string, options?: QueryOptions<T>): Promise<QueryResult<T>>
  query<T = S>(prompt: string, options?: QueryOptions<T>): Promise<QueryResult<T>> {
    return answer(this.scope, 'query', { prompt }, options)
  }

  /** With a shape as `schema`, `structured` has the shape's fields. */
  stream<F extends Shape>(prompt: string, options: ShapeOptions<F>): StreamHandle<ShapeOutput<F>>
  /** Sends a prompt and gives its events as they happen. */
  stream<T = S>(prompt: string, options?: QueryOptions<T>): StreamHandle<T>
  stream<T = S>(prompt: string, options?: QueryOptions<T>): StreamHandle<T> {
    return new StreamHandle(this.scope, prompt, options)
  }

  /** The approvals, questions and plans that wait for an answer, oldest first. It calls no model. */
  pending(): Promise<PendingRequest[]> {
    return this.ask('pending')
  }

  /** Answers an open request, and gives the result of the rest of its turn. */
  resolve<T = S>(requestId: string, decision: Decision, options?: QueryOptions<T>): Promise<QueryResult<T>> {
    return answer(this.scope, 'resolve', { requestId, decision }, options)
  }

  /** The conversation's stored messages, from before it was resumed too. It starts no process. */
  history(
    options?: Omit<SessionMessagesOptions, 'configDir' | 'sessionStore'>,
  ): Promise<Listing<SessionMessage>> {
    return listing(() => this.scope.link.open('history', { options }))
  }

  /** The conversation as a chat window shows it, from before it was resumed too. It starts no process. */
  timeline(options?: TimelineOptions): Promise<Timeline> {
    return readTimeline(() => this.scope.link.open('timeline', { options }))
  }

  /** The timeline and then its changes, until the session is closed. A slow loop holds nothing up. */
  watch(options?: WatchOptions): AsyncIterableIterator<TimelineChange> {
    return watch(this.scope.link, options)
  }

  /** The POSIX shell command that opens the conversation in a terminal. Close the session before running it. */
  resumeCommand(): Promise<string> {
    return this.ask('resumeCommand')
  }

  /** Ends the process. The stored conversation can still be resumed. */
  close(): Promise<void> {
    return this.ask('close')
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }
}
