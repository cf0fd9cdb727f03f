import type { Duplex } from 'node:stream'
import { record } from './checks.js'
import { ConversationControls } from './controls.js'
import { detached } from './detached.js'
import { throwUncaught } from './errors.js'
import { Feed, Reader } from './feed.js'
import type { Allow, Decision, Delivery, Deny, Event } from './generated/types.js'
import type { Link } from './link.js'
import { Listeners } from './listeners.js'
import type { QueryOptions } from './options.js'
import type { TurnResult } from './results.js'
import { duplex } from './streams.js'
import { answer, EVENT_TYPES, reviveEvent } from './turn.js'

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

/** The options of one message. */
export interface SendOptions<T = unknown> extends QueryOptions<T> {
  /** When it reaches Claude. By default it waits for the turns before it. */
  delivery?: Delivery | undefined
}

/** A live conversation: send at any time, and read one stream of everything that happens. */
export class ChatHandle<S = unknown>
  extends ConversationControls
  implements AsyncIterable<ChatEvent>, AsyncDisposable
{
  readonly #feed = this.#follow(this.scope.link)
  readonly #listeners = new Listeners(EVENT_TYPES, throwUncaught)
  #listening = false

  /** Sends a message and gives its turn's result. It need not be awaited: a failure is also an `error` event. */
  send<T = S>(prompt: string, options?: SendOptions<T>): Promise<TurnResult<T>> {
    return detached('a chat message', () => {
      const { delivery, ...rest } = record(options, 'options')
      return answer(this.scope, 'send', { prompt, delivery }, rest)
    })
  }

  /** Answers a request by its id. Gives false if it no longer waits. */
  answer(requestId: string, decision: Decision): boolean {
    return this.scope.link.call('answer', { requestId, decision })
  }

  /** Calls `listener` with each later event of one type. */
  on<K extends ChatEvent['type']>(
    type: K,
    listener: (event: Extract<ChatEvent, { type: K }>) => unknown,
  ): this {
    this.#listeners.add(type, listener)
    if (!this.#listening) {
      void this.#follow(this.scope.link.open('subscribe'), this.#listeners).flow()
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

  /**
   * The chat as a Node stream. Each write is one message, and reading gives the replies' text, or with
   * `events` every event. Ending or destroying the stream closes the chat, and so does a failed turn
   * unless it can arrive as an event.
   */
  toDuplex(options?: { events?: boolean | undefined }): Duplex {
    return duplex(this[Symbol.asyncIterator](), options?.events === true, this)
  }

  /** Every event from the start. A loop that is left and begun again goes on where it stopped. */
  [Symbol.asyncIterator](): AsyncIterableIterator<ChatEvent> {
    return new Reader(this.#feed)
  }

  /** Ends the process and every reader. */
  close(): Promise<void> {
    return this.ask('close')
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #follow(link: Link, listeners?: Listeners): Feed<ChatEvent, void> {
    // Claude also works unprompted, when no `send` keeps Node alive.
    let working = false
    return new Feed(link, {
      busy: () => working,
      receive: (events) => {
        for (const event of events) {
          if (event.type === 'session_state_changed') working = event.state !== 'idle'
          reviveEvent(event, link)
          makeAnswerable(event, (params) => this.scope.link.call('answer', params))
          listeners?.emit(event.type, event)
        }
      },
    })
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
