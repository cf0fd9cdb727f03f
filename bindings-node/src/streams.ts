// Events as Node streams. `node:stream` is loaded only when one is wanted.

import type { Duplex, Readable, ReadableOptions } from 'node:stream'
import type { Reader } from './feed.js'
import type { Event } from './generated/types.js'
import { Link } from './link.js'

/** An event without the long fields that do not affect the plain text, such as a tool's output. */
function outline(event: Event): object {
  if (event.type === 'text' || event.type === 'error') return event
  if (event.type === 'result') return { type: event.type, interrupted: event.interrupted }
  return { type: event.type, parentToolUseId: 'parentToolUseId' in event ? event.parentToolUseId : undefined }
}

/** The main conversation's text, or with `whole` the events themselves. Text is read as bytes, which web streams need. */
function source(events: Reader<Event>, whole: boolean): Pick<ReadableOptions, 'read'> {
  const plainText = Link.root().open('plainText')
  async function next(): Promise<Event | string | null> {
    for (let step = await events.next(); !step.done; step = await events.next()) {
      if (whole) return step.value
      const batch = [step.value, ...events.takeArrived()]
      const text = plainText.call<string>('take', { events: batch.map(outline) })
      if (text) return text
    }
    return null
  }
  return {
    read() {
      next().then(
        (chunk) => this.push(chunk),
        (error: Error) => this.destroy(error),
      )
    },
  }
}

export function readable(events: Reader<Event>): Readable {
  const { Readable }: typeof import('node:stream') = require('node:stream')
  return new Readable({
    ...source(events, false),
    destroy(error, done) {
      void events.return?.()
      done(error)
    },
  })
}

export function duplex(
  events: Reader<Event>,
  whole: boolean,
  chat: { send(prompt: string): Promise<unknown>; close(): Promise<void> },
): Duplex {
  const { Duplex }: typeof import('node:stream') = require('node:stream')
  return new Duplex({
    ...source(events, whole),
    readableObjectMode: whole,
    write(chunk: Buffer, _encoding, done) {
      chat.send(chunk.toString()).then(() => done(), done)
    },
    final(done) {
      chat.close().then(() => done(), done)
    },
    destroy(error, done) {
      void events.return?.()
      chat.close().then(() => done(error), done)
    },
  })
}
