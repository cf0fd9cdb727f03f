import { type ChatEvent, makeAnswerable } from './chat.js'
import { callable, record } from './checks.js'
import { detached } from './detached.js'
import { Feed, Reader, request } from './feed.js'
import { SessionNotFoundError } from './generated/errors.js'
import type {
  Decision,
  Event,
  StartupFailure,
  TerminalEvent,
  TerminalInfo,
  TerminalOptions,
  TerminalPromptOptions,
  TerminalStatus,
  Timeline,
  TimelineChange,
  TimelineOptions,
} from './generated/types.js'
import { base64 } from './json.js'
import type { Link } from './link.js'
import { Listeners } from './listeners.js'
import type { ClaudeOptions } from './options.js'
import type { QueryResult } from './results.js'
import { Scope } from './scope.js'
import { refuseAborted } from './signal.js'
import { reviveEvent } from './turn.js'
import { readTimeline, type WatchOptions, watch } from './watch.js'

/** Where terminals may start, and their default options. */
export interface TerminalHarnessOptions extends ClaudeOptions {
  /** The directories inside which terminals may start, after resolving symlinks. By default, anywhere. */
  allowedRoots?: readonly (string | URL)[] | undefined
}

/** The usual options, and a terminal's own. */
export interface TerminalSessionOptions extends ClaudeOptions, TerminalOptions {}

/** The options of one prompt. */
export interface TerminalSendOptions extends TerminalPromptOptions {
  /** Takes the prompt back, or interrupts the turn of a `query`. The call then fails with an `AbortError`. */
  signal?: AbortSignal | undefined
}

/** The bytes of an image or a document. */
export interface TerminalBlob {
  mediaType: string
  data: Uint8Array
}

/** What a harness tells its listeners about the terminal `id`. */
export interface TerminalListeners {
  chat(id: string, event: ChatEvent): unknown
  status(id: string, status: TerminalStatus, failure: StartupFailure | undefined): unknown
}

/** Only a terminal that is at work keeps Node alive. */
function isWorking({ status }: TerminalSession): boolean {
  return status === 'starting' || status === 'busy' || status === 'waiting'
}

/** One interactive Claude Code on a pseudo-terminal. */
export class TerminalSession implements AsyncIterable<ChatEvent>, AsyncDisposable {
  readonly #link: Link
  #events: Feed<ChatEvent, void> | undefined

  /** @internal */
  constructor(link: Link) {
    this.#link = link
  }

  /** Its conversation's id, its size, why it failed and more. */
  get info(): TerminalInfo {
    return this.#link.call('info')
  }

  /** The terminal's id, which never changes. */
  get id(): string {
    return this.info.id
  }

  /** What it is doing. */
  get status(): TerminalStatus {
    return this.info.status
  }

  /** Waits for the input box, or fails with the reason why there is none. A prompt does this by itself. */
  ready(): Promise<void> {
    return request(this.#link, 'ready')
  }

  /** Resolves when the UI has taken the prompt. While a picker is open, it fails with `PickerOpenError`. */
  sendPrompt(prompt: string, options?: TerminalSendOptions): Promise<void> {
    return this.#send('sendPrompt', prompt, options)
  }

  /** Sends a prompt and waits for its turn's result. */
  query(prompt: string, options?: Omit<TerminalSendOptions, 'force' | 'submit'>): Promise<QueryResult> {
    return this.#send('query', prompt, options)
  }

  /** Answers a request by its id. Gives false if it no longer waits. */
  answer(requestId: string, decision: Decision): boolean {
    return this.reply({ requestId, decision })
  }

  /** @internal */
  reply(params: object): boolean {
    return this.#link.call('answer', params)
  }

  /** Cuts the running turn short, and gets back to the input box from any picker or view. */
  interrupt(): void {
    this.#link.call('interrupt')
  }

  /** The events of the conversation on the screen, read again from its transcript. */
  async transcript(): Promise<Event[]> {
    const events = await request<Event[]>(this.#link, 'transcript')
    for (const event of events) reviveEvent(event, this.#link)
    return events
  }

  /** The conversation as a chat window shows it. It grows by whole blocks, as the transcript does. */
  timeline(options?: TimelineOptions): Promise<Timeline> {
    return readTimeline(() => this.#link.open('timeline', { options }))
  }

  /** The timeline and then its changes, until the terminal ends. A slow loop holds nothing up. */
  watch(options?: WatchOptions): AsyncIterableIterator<TimelineChange> {
    return watch(this.#link, options)
  }

  /** The image or document that an event referred to. */
  async blob(blobId: string): Promise<TerminalBlob | undefined> {
    const found = await request<{ mediaType: string; data: string } | null>(this.#link, 'blob', { blobId })
    return found ? { ...found, data: Buffer.from(found.data, 'base64') } : undefined
  }

  /** The screen as text. */
  screen(): string {
    return this.#link.call('screen')
  }

  /** The raw output, for a terminal widget. It begins by redrawing the screen, and its loop keeps Node alive. */
  output(): AsyncIterableIterator<Uint8Array> {
    const link = this.#link.open('output')
    const receive = (chunks: unknown[]) => {
      for (const [index, chunk] of chunks.entries()) chunks[index] = Buffer.from(chunk as string, 'base64')
    }
    const feed = new Feed<Uint8Array, void>(link, { receive })
    return new Reader(feed, () => link.call('release'))
  }

  /** Writes a person's keys. They can answer a picker, unless `canUseTool` decides it. */
  write(data: Uint8Array | string): void {
    this.#link.call('write', { data: base64(Buffer.from(data)) })
  }

  /** Changes the screen's size. */
  resize(columns: number, rows: number): void {
    this.#link.call('resize', { columns, rows })
  }

  /** Another reader, of every event from now on. Leaving its loop ends it. */
  subscribe(): AsyncIterableIterator<ChatEvent> {
    const link = this.#link.open('subscribe')
    return new Reader(this.#follow(link), () => link.call('release'))
  }

  /** Every event from the start. A loop that is left and begun again goes on where it stopped. */
  [Symbol.asyncIterator](): AsyncIterableIterator<ChatEvent> {
    this.#events ??= this.#follow(this.#link.open('events'))
    return new Reader(this.#events)
  }

  /** Ends the CLI and all that it started, and takes the terminal off its harness's list. */
  kill(): Promise<void> {
    return detached('kill', () => request(this.#link, 'close'))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.kill()
  }

  async #send<T>(method: string, prompt: string, given: TerminalSendOptions | undefined): Promise<T> {
    const { signal, ...options } = record(given, 'options')
    refuseAborted(signal)
    return await new Feed<never, T>(this.#link.open(method, { prompt, options }), { signal }).finish()
  }

  #follow(link: Link): Feed<ChatEvent, void> {
    const reply = (params: object): boolean => this.reply(params)
    const receive = (events: Event[]) => {
      for (const event of events) {
        reviveEvent(event, link)
        makeAnswerable(event, reply)
      }
    }
    return new Feed<ChatEvent, void>(link, { receive, busy: () => isWorking(this) })
  }
}

/** Runs the interactive Claude Code UI on pseudo-terminals. */
export class TerminalHarness implements AsyncDisposable {
  readonly #scope: Scope
  readonly #listeners = new Listeners(['chat', 'status'])
  readonly #topics = new Set<string>()
  readonly #adapters = new WeakMap<object, (args: unknown[]) => unknown>()

  constructor(options?: TerminalHarnessOptions) {
    const { allowedRoots, ...defaults } = record(options, 'options')
    this.#scope = Scope.hosted('terminalHarness', defaults, { allowedRoots })
  }

  /** Starts a terminal in `cwd`, and returns while it is `starting`. */
  createSession(options?: TerminalSessionOptions): TerminalSession {
    const { columns, rows, trustWorkspace, acceptBypass, acceptApiKey, ...usual } = record(options, 'options')
    const terminal: Record<keyof TerminalOptions, unknown> = {
      columns,
      rows,
      trustWorkspace,
      acceptBypass,
      acceptApiKey,
    }
    return new TerminalSession(this.#scope.open('createSession', usual, () => ({ terminal })).link)
  }

  /** The terminal with this id, unless it has been killed. */
  get(id: string): TerminalSession | undefined {
    try {
      return new TerminalSession(this.#scope.link.open('get', { id }))
    } catch (error) {
      if (error instanceof SessionNotFoundError) return undefined
      throw error
    }
  }

  /** The terminals that have not been killed, oldest first. */
  list(): TerminalSession[] {
    return this.#scope.link.call<string[]>('list').flatMap((id) => this.get(id) ?? [])
  }

  /** Calls `listener` with each later event, or each later status, of every terminal. */
  on<K extends keyof TerminalListeners>(topic: K, listener: TerminalListeners[K]): this {
    callable(listener, 'listener')
    const adapter = this.#adapters.get(listener) ?? ((args: unknown[]) => Reflect.apply(listener, this, args))
    this.#adapters.set(listener, adapter)
    this.#listeners.add(topic, adapter)
    // Only the feed of statuses wakes at every change, so it is the one that keeps Node alive.
    this.#listen('status')
    this.#listen(topic)
    return this
  }

  /** Removes a listener. */
  off<K extends keyof TerminalListeners>(topic: K, listener: TerminalListeners[K]): this {
    const adapter = this.#adapters.get(listener)
    if (adapter) this.#listeners.remove(topic, adapter)
    return this
  }

  /** Kills every terminal, and refuses new ones. */
  close(): Promise<void> {
    return detached('close', () => request(this.#scope.link, 'close'))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #listen(topic: keyof TerminalListeners): void {
    if (this.#topics.has(topic)) return
    this.#topics.add(topic)
    const link = this.#scope.link.open('listen', { topic })
    const receive = (heard: TerminalEvent[]) => {
      for (const { id, event } of heard) {
        reviveEvent(event, link)
        makeAnswerable(event, (params) => this.get(id)?.reply(params) ?? false)
        const args = event.type === 'terminal_status' ? [event.status, event.failure] : [event]
        this.#listeners.emit(topic, [id, ...args])
      }
    }
    void new Feed(link, { receive, busy: () => topic === 'status' && this.list().some(isWorking) }).flow()
  }
}
