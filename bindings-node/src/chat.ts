import type { Duplex } from 'node:stream'
import { record } from './checks.js'
import { ConversationControls } from './controls.js'
import { detached } from './detached.js'
import { Feed, Reader } from './feed.js'
import type {
  Allow,
  Decision,
  Delivery,
  Deny,
  Event,
  PendingRequest,
  Timeline,
  TimelineChange,
  TimelineOptions,
} from './generated/types.js'
import type { Link } from './link.js'
import { Listeners } from './listeners.js'
import { Loop } from './loop.js'
import type { ClaudeOptions, QueryOptions } from './options.js'
import { parsed, type QueryResult } from './results.js'
import { refuseAborted } from './signal.js'
import { duplex } from './streams.js'
import { EVENT_TYPES, reviveEvent } from './turn.js'
import { eventStreamResponse } from './ui-stream.js'
import { readTimeline, type WatchOptions, watch } from './watch.js'

/** How to answer a request. Each method gives false if the request no longer waits. */
export interface Answerable {
  /** Says yes. */
  allow(options?: Omit<Allow, 'behavior'>): boolean
  /** Says no, with a reason for the model. */
  deny(message?: string, options?: Omit<Deny, 'behavior' | 'message'>): boolean
}

interface Answers {
  approval: Answerable
  plan: Answerable
  question: Answerable & {
    /** Gives the chosen labels, or free text, by each question's text. */
    answer(answers: Record<string, string | readonly string[]>): boolean
  }
  elicitation: Answerable & {
    /** Gives the form's values. */
    answer(content: Record<string, unknown>): boolean
  }
}

type WithAnswers<E> = E extends { type: infer K extends keyof Answers } ? E & Answers[K] : E

/** An event of a chat. Approvals, questions, plans and elicitations have methods that answer them. */
export type ChatEvent = WithAnswers<Event>

/** An open approval, question or plan of a chat, with the methods that answer it. */
export type ChatRequest = WithAnswers<PendingRequest>

/** The options of one message. */
export interface SendOptions<T = unknown> extends QueryOptions<T> {
  /** When it reaches Claude. By default it waits for the turns before it. */
  delivery?: Delivery | undefined
}

/** A message that was sent: a promise of its turn's result, and the events of that turn alone. */
export interface ChatTurn<T = unknown> extends Promise<QueryResult<T>>, AsyncIterable<ChatEvent> {
  /** The turn's id, which its result has too. It is empty if the message was refused outright. */
  readonly turnId: string
  /** Cuts this turn short, or takes it out of the queue. */
  interrupt(): void
}

/** A live conversation: send at any time, and read one stream of everything that happens. */
export class ChatHandle<S = unknown>
  extends ConversationControls
  implements AsyncIterable<ChatEvent>, AsyncDisposable
{
  readonly #feed = this.#follow(this.scope.link)
  readonly #listeners = new Listeners(EVENT_TYPES)
  #listening = false
  /** The turns of `send` that have not ended, by id. */
  readonly #turns = new Map<string, Feed<never, QueryResult>>()

  /** Sends a message and gives its turn. It need not be awaited: a failure is also an `error` event. */
  send<T = S>(prompt: string, options?: SendOptions<T>): ChatTurn<T> {
    let link: Link | undefined
    let events: Feed<ChatEvent, void> | undefined
    let turnId = ''
    const result = detached('a chat message', async () => {
      const { delivery, signal, ...rest } = record(options, 'options')
      refuseAborted(signal)
      const scope = this.scope.open('send', rest, () => ({ prompt, delivery }))
      link = scope.link
      turnId = link.call('turnId')
      const ending = new Feed<never, QueryResult>(link, { signal })
      this.#turns.set(turnId, ending)
      try {
        return await parsed<T>(await ending.value(), link)
      } finally {
        this.#turns.delete(turnId)
      }
    })
    const read = (): AsyncIterator<ChatEvent> => {
      // The loop throws the turn's failure, so it needs no warning.
      result.catch(() => {})
      if (!link) return { next: () => result as Promise<never> }
      events ??= this.#follow(link.open('events'), () => true)
      return new Loop(events)
    }
    return Object.assign(result, {
      turnId,
      interrupt: () => link?.call('interrupt'),
      [Symbol.asyncIterator]: read,
    })
  }

  /** Answers a request by its id. Gives false if it no longer waits, and throws if the answer could not take effect. */
  answer(requestId: string, decision: Decision): boolean {
    return this.#answer({ requestId, decision })
  }

  /** The approvals, questions and plans that wait for an answer, oldest first. It calls no model. */
  async pending(): Promise<ChatRequest[]> {
    const requests = await this.ask<PendingRequest[]>('pending')
    const answer = (params: object): boolean => this.#answer(params)
    for (const request of requests) makeAnswerable(request, answer)
    return requests as ChatRequest[]
  }

  /** Calls `listener` with each later event of one type. If it throws or rejects, the event's turn stops and fails. */
  on<K extends ChatEvent['type']>(
    type: K,
    listener: (event: Extract<ChatEvent, { type: K }>) => unknown,
  ): this {
    this.#listeners.add(type, listener)
    if (!this.#listening) {
      void this.#follow(this.scope.link.open('subscribe'), undefined, this.#dispatcher()).flow()
      this.#listening = true
    }
    return this
  }

  /** Removes a listener. */
  off<K extends ChatEvent['type']>(
    type: K,
    listener: (event: Extract<ChatEvent, { type: K }>) => unknown,
  ): this {
    this.#listeners.remove(type, listener)
    return this
  }

  /** Another reader, of every event from now on. Leaving its loop ends it, and the chat goes on. */
  subscribe(): AsyncIterableIterator<ChatEvent> {
    const link = this.scope.link.open('subscribe')
    return new Reader(this.#follow(link), () => link.call('release'))
  }

  /** The conversation as a chat window shows it, from before it was resumed too. It starts no process. */
  timeline(options?: TimelineOptions): Promise<Timeline> {
    return readTimeline(() => this.scope.link.open('timeline', { options }))
  }

  /** The timeline and then its changes, until the chat is closed. A slow loop holds nothing up. */
  watch(options?: WatchOptions): AsyncIterableIterator<TimelineChange> {
    return watch(this.scope.link, options)
  }

  /**
   * The chat as a Node stream. Each write is one message, and reading gives the replies' text, or with
   * `events` every event. Ending or destroying the stream closes the chat. A failed write destroys
   * the stream with its error, unless the failure arrives as an event.
   */
  toDuplex(options?: { events?: boolean | undefined }): Duplex {
    const whole = options?.events === true
    return duplex(new Loop(this.#feed), whole, {
      send: (prompt) => (whole ? this.#sendAmongEvents(prompt) : this.send(prompt)),
      close: () => this.close(),
    })
  }

  /**
   * Answers what the AI SDK's `useChat` has posted. With no `body`, it gives the latest turn from its start, for a page
   * that reconnects. If the page leaves, the turn is interrupted unless one reconnects within `reconnectTimeoutMs`.
   */
  toUIMessageStreamResponse(body?: unknown, options?: ClaudeOptions): Response {
    return eventStreamResponse(this.uiMessageStream(body, options))
  }

  /** The body of that response, for a server that has no `Response`. */
  uiMessageStream(body?: unknown, options?: ClaudeOptions): AsyncIterableIterator<string> {
    const { link } = this.scope.open('uiMessageStream', options, () => ({ body }))
    return new Reader(new Feed<string, void>(link), () => link.call('release'))
  }

  /** The conversation as the `messages` that `useChat` starts from. `Message` is the SDK's `UIMessage`. */
  uiMessages<Message = unknown>(): Promise<Message[]> {
    return this.ask('uiMessages')
  }

  /** Every event from the start. A new loop goes on where the last one stopped. For two at once, use `subscribe`. */
  [Symbol.asyncIterator](): AsyncIterableIterator<ChatEvent> {
    return new Loop(this.#feed)
  }

  /** Ends the process and every reader. */
  close(): Promise<void> {
    return this.ask('close')
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  /** Sends a message. The promise rejects only for a failure that the chat's events will not report. */
  #sendAmongEvents(prompt: string): Promise<unknown> {
    const turn = this.send(prompt)
    // An open chat reports the end of every turn that it has begun, even if it is closed meanwhile.
    const isReported = turn.turnId !== '' && !this.scope.link.call<boolean>('isClosed')
    return isReported ? turn.catch(() => {}) : turn
  }

  #answer(params: object): boolean {
    if (this.#turns.size > 0) return this.scope.link.call('answer', params)
    // The turn that the answer takes up has no `send` to keep Node alive, so a reader does that.
    const link = this.scope.link.open('subscribe')
    const release = (): void => link.call('release')
    let isTaken = false
    try {
      isTaken = this.scope.link.call('answer', params)
      return isTaken
    } finally {
      if (isTaken)
        void readToTurnEnd(
          new Reader(
            this.#follow(link, () => true),
            release,
          ),
        )
      else release()
    }
  }

  /** Gives a function that hands the chat's events, in order, to the listeners. */
  #dispatcher(): (event: ChatEvent) => void {
    let failTurn: ((error: unknown) => boolean) | undefined
    return (event) => {
      const started = event.type === 'command_lifecycle' && event.state === 'started'
      const turn = started ? this.#turns.get(event.commandUuid) : undefined
      if (turn) failTurn = (error) => turn.fail(error)
      const fail = failTurn ?? ('deny' in event ? refusing(event) : undefined)
      if (event.type === 'result' || (event.type === 'error' && event.endsTurn)) failTurn = undefined
      this.#listeners.emit(event.type, event, fail)
    }
  }

  #follow(link: Link, busy?: () => boolean, dispatch?: (event: ChatEvent) => void): Feed<ChatEvent, void> {
    // Claude also works unprompted, when no `send` keeps Node alive.
    let working = false
    const answer = (params: object): boolean => this.#answer(params)
    return new Feed(link, {
      busy: busy ?? (() => working),
      receive: (events) => {
        for (const event of events) {
          if (event.type === 'session_state_changed') working = event.state !== 'idle'
          reviveEvent(event, link)
          makeAnswerable(event, answer)
          dispatch?.(event)
        }
      },
    })
  }
}

async function readToTurnEnd(events: AsyncIterable<ChatEvent>): Promise<void> {
  for await (const event of events) {
    // An answer that is refused later begins no turn.
    const hasFailed = event.type === 'error' && (event.endsTurn || event.error.kind === 'Validation')
    if (hasFailed || event.type === 'result' || event.type === 'request_cancelled') return
  }
}

/** For a request of a turn that has no `send` to fail: ends that turn, and leaves the error to be a warning. */
function refusing(request: Answerable): () => boolean {
  return () => {
    request.deny('The host could not check this, so it is blocked.', { interrupt: true })
    return false
  }
}

/** @internal `send` makes the call `answer` with these parameters. */
export function makeAnswerable(event: Event, send: (params: object) => boolean): void {
  const { type } = event
  if (type !== 'approval' && type !== 'plan' && type !== 'question' && type !== 'elicitation') return
  const { requestId } = event
  const allow: Answerable['allow'] = (options) =>
    send({ requestId, decision: { ...record(options, 'options'), behavior: 'allow' } })
  const deny: Answerable['deny'] = (message, options) =>
    send({ requestId, decision: { ...record(options, 'options'), message, behavior: 'deny' } })
  // Not enumerable, so that the event can still be cloned or sent on as JSON.
  Object.defineProperties(event, { allow: { value: allow }, deny: { value: deny } })
  if (type === 'question' || type === 'elicitation') {
    Object.defineProperty(event, 'answer', { value: (answer: object) => send({ requestId, answer }) })
  }
}
