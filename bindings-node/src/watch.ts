// Reads a timeline or its changes from the core.

import { record } from './checks.js'
import { Feed, Reader } from './feed.js'
import type { Timeline, TimelineChange, TimelineItem, TimelineOptions } from './generated/types.js'
import type { Link } from './link.js'
import { refuseAborted } from './signal.js'

/** How much of the timeline the first change has, and what ends the watch. */
export interface WatchOptions extends Omit<TimelineOptions, 'before'> {
  /** Ends the watch with an `AbortError`. */
  signal?: AbortSignal | undefined
}

/** @internal */
export async function readTimeline(open: () => Link): Promise<Timeline> {
  const feed = new Feed<TimelineItem, Timeline>(open())
  feed.reading = true
  const rest = await feed.finish()
  return { ...rest, items: feed.items }
}

/** @internal */
export function watch(
  conversation: Link,
  given: WatchOptions | undefined,
): AsyncIterableIterator<TimelineChange> {
  const { signal, ...options } = record(given, 'options')
  refuseAborted(signal)
  const link = conversation.open('watch', { options })
  // Like a chat's events, a watch keeps Node alive only while something is on its way.
  let isIdle = false
  const receive = (changes: TimelineChange[]): void => {
    for (const change of changes) {
      if (change.type === 'snapshot') isIdle = change.timeline.status === 'idle'
      if (change.type === 'state' && change.status) isIdle = change.status === 'idle'
    }
  }
  const feed = new Feed<TimelineChange, void>(link, { signal, receive, busy: () => !isIdle })
  return new Reader(feed, () => {
    link.call('release')
    // The feed lets go of the signal at its end.
    feed.stopReading()
    void feed.flow()
  })
}
