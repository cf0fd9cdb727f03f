import { isMainThread } from 'node:worker_threads'
import { type Causes, revive } from './errors.js'
import { encode } from './json.js'
import { type Handle, rootHandle } from './native.js'
import type { StandardSchema } from './schema.js'

/** A schema, and the number by which the core names it in each result that it is for. */
export interface NumberedSchema {
  id: number
  schema: StandardSchema
}

/** A handle that takes and gives values rather than JSON text, and throws typed errors. */
export class Link {
  /** The schema of the call that opened this handle. */
  schema: NumberedSchema | undefined

  constructor(
    readonly handle: Handle,
    /** What must not be collected before this is. */
    readonly owner?: object,
    readonly causes?: Causes,
  ) {}

  static root(): Link {
    return new Link(rootHandle())
  }

  /** Looks among the schemas of this call and of the handles that it was made on. */
  findSchema(id: number): StandardSchema | undefined {
    if (this.schema?.id === id) return this.schema.schema
    return this.owner instanceof Link ? this.owner.findSchema(id) : undefined
  }

  call<T = void>(method: string, params: object = {}): T {
    const json = encode(params)
    return JSON.parse(typed(() => this.handle.call(method, json)))
  }

  open(method: string, params: object = {}): Link {
    // A Worker's `process.env` is a copy that native code cannot see.
    const json = encode(isMainThread ? params : { ...params, hostEnv: { ...process.env } })
    const handle = typed(() => this.handle.open(method, json))
    return new Link(handle, this, this.causes)
  }
}

function typed<T>(action: () => T): T {
  try {
    return action()
  } catch (error) {
    // Anything but JSON is the message of a panic.
    const { message } = error as Error
    throw message.startsWith('{') ? revive(JSON.parse(message)) : error
  }
}
