// `towline/timeline`: applies the changes of `watch()`. It imports no code, so it runs in a browser.

import type { Timeline, TimelineChange, TimelineItem } from './generated/types.js'

export type {
  NoticeItem,
  PendingRequest,
  TextItem,
  ThinkingItem,
  Timeline,
  TimelineChange,
  TimelineItem,
  Todo,
  ToolItem,
  UserItem,
} from './generated/types.js'

/** Where an item is. */
interface Place {
  siblings: TimelineItem[]
  position: number
  parentId: string | undefined
}

/**
 * A copy of a timeline that follows its changes. A change takes the same time however long the conversation is.
 *
 * `timeline`, a changed item and the calls above that item become new objects, so a component that compares by identity
 * redraws only those. The arrays `items` and `children` are changed in place.
 */
export class TimelineView {
  #timeline: Timeline = {
    items: [],
    hasEarlier: false,
    requests: [],
    queued: [],
    status: 'idle',
    todos: [],
    changedFiles: [],
    problems: [],
  }
  readonly #places = new Map<string, Place>()

  /** The timeline as of the latest change. */
  get timeline(): Timeline {
    return this.#timeline
  }

  /** The item with this id, at any depth. */
  item(id: string): TimelineItem | undefined {
    const place = this.#places.get(id)
    return place?.siblings[place.position]
  }

  /** Applies one change, and gives the timeline. */
  apply(change: TimelineChange): Timeline {
    this.#timeline = { ...this.#timeline }
    switch (change.type) {
      case 'snapshot':
        this.#reset(change.timeline, change.timeline.items)
        break
      case 'add':
        this.#add(change.item, change.parentId)
        break
      case 'update':
        this.#replace(change.item.id, (old) => updated(old, change.item))
        break
      case 'append':
        this.#replace(change.id, (old) => appended(old, change.text))
        break
      case 'remove':
        this.#remove(change.id)
        break
      case 'state': {
        const { type: _, ...fields } = change
        Object.assign(this.#timeline, fields)
        break
      }
    }
    return this.#timeline
  }

  /** Puts the items of `timeline({ before })` in front of the others, and gives the timeline. */
  prepend(page: Timeline): Timeline {
    const earlier = page.items.filter((item) => !this.#places.has(item.id))
    this.#reset({ ...this.#timeline, hasEarlier: page.hasEarlier }, [...earlier, ...this.#timeline.items])
    return this.#timeline
  }

  #reset(timeline: Timeline, items: readonly TimelineItem[]): void {
    this.#places.clear()
    this.#timeline = { ...timeline, items: [] }
    for (const item of items) this.#push(item, this.#timeline.items, undefined)
  }

  #add(item: TimelineItem, parentId: string | undefined): void {
    const parent = parentId === undefined ? undefined : this.item(parentId)
    if (parentId === undefined) this.#push(item, this.#timeline.items, undefined)
    if (parent?.type !== 'tool') return
    this.#push(item, parent.children, parentId)
    this.#replace(parent.id, copied)
  }

  /** A call gets a list of children of its own, so that the caller's data is never changed. */
  #push(item: TimelineItem, siblings: TimelineItem[], parentId: string | undefined): void {
    this.#places.set(item.id, { siblings, position: siblings.length, parentId })
    if (item.type !== 'tool') {
      siblings.push(item)
      return
    }
    const children: TimelineItem[] = []
    siblings.push({ ...item, children })
    for (const child of item.children) this.#push(child, children, item.id)
  }

  #replace(id: string | undefined, change: (old: TimelineItem) => TimelineItem): void {
    const place = id === undefined ? undefined : this.#places.get(id)
    if (!place) return
    place.siblings[place.position] = change(place.siblings[place.position] as TimelineItem)
    this.#replace(place.parentId, copied)
  }

  #remove(id: string): void {
    const place = this.#places.get(id)
    if (!place) return
    this.#forget(place.siblings.splice(place.position, 1))
    for (const later of place.siblings.slice(place.position)) {
      const moved = this.#places.get(later.id)
      if (moved) moved.position -= 1
    }
    this.#replace(place.parentId, copied)
  }

  #forget(items: readonly TimelineItem[]): void {
    for (const item of items) {
      this.#places.delete(item.id)
      if (item.type === 'tool') this.#forget(item.children)
    }
  }
}

function copied(item: TimelineItem): TimelineItem {
  return { ...item }
}

function updated(old: TimelineItem, item: TimelineItem): TimelineItem {
  return old.type === 'tool' && item.type === 'tool' ? { ...item, children: old.children } : item
}

function appended(item: TimelineItem, text: string): TimelineItem {
  if (item.type === 'tool') return { ...item, partialInput: (item.partialInput ?? '') + text }
  return { ...item, text: item.text + text }
}
