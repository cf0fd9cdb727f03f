// Turns the options of a call into what the boundary takes: JSON, and a number for each function.

import { channel } from 'node:diagnostics_channel'
import type { HookCallback, HookCallbackMatcher, HookCallbacks } from './callbacks.js'
import { callable, isSet, list, record, refuseFileUrl } from './checks.js'
import { TELEMETRY_CHANNEL } from './constants.js'
import { invalid, warn } from './errors.js'
import { executing, type IExecutor } from './executor.js'
import type { HookInput, PermissionRequest } from './generated/types.js'
import { CallSite, currentCaller, Host, Registry } from './host.js'
import { base64, isRecord } from './json.js'
import { Link, type NumberedSchema } from './link.js'
import type { ClaudeOptions } from './options.js'
import { asStandard, check, toJsonSchema } from './schema.js'
import { spawning } from './spawn.js'
import { directPath, type SessionStore } from './store.js'
import { SdkMcpServer, Tool } from './tools.js'
import { applySpanChange, isTraced } from './tracing.js'

const telemetry = channel(TELEMETRY_CHANNEL)

/** What these open serves the calls that are made on it, and keeps nothing of its maker's context. */
const CLIENT_METHODS = ['client', 'terminalHarness']
const CONVERSATION_METHODS = ['session', 'chat']
const TEXT_OPTIONS = ['input', 'systemPrompt', 'appendSystemPrompt'] as const

interface StoreCall {
  method: keyof SessionStore
  args: [string, string]
}

/** One level of options: a client's, a call's, or those of one job in a batch. */
export class Layer {
  readonly options: Record<string, unknown>
  readonly callbacks: Record<string, unknown> = {}
  schema: NumberedSchema | undefined
  readonly #registry: Registry

  constructor(given: ClaudeOptions | undefined, registry: Registry) {
    const { canUseTool, hookCallbacks, functions, sessionStore, stderr, spawnClaudeCodeProcess, ...options } =
      record(given, 'options')
    const { schema, mcpServers, attachments, env } = options
    this.options = options
    this.#registry = registry
    if (isSet(env) && isRecord(env)) {
      this.options.env = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? null]))
    }
    for (const name of TEXT_OPTIONS) refuseFileUrl(options[name], name)
    if (Array.isArray(attachments)) this.options.attachments = attachments.map(attachment)
    if (isSet(schema)) this.#schema(schema)
    if (isSet(mcpServers) && isRecord(mcpServers)) this.#servers(mcpServers)
    if (isSet(functions)) this.callbacks.functions = this.#tools(functions, 'functions')
    if (isSet(hookCallbacks)) this.callbacks.hooks = this.#hooks(hookCallbacks)
    if (isSet(canUseTool)) {
      callable(canUseTool, 'canUseTool')
      this.callbacks.canUseTool = registry.add((request: PermissionRequest, context) =>
        canUseTool(request.toolName, request.toolInput, Object.assign(context, request)),
      )
    }
    if (isSet(sessionStore)) this.#store(sessionStore)
    if (isSet(stderr)) this.#stderr(callable(stderr, 'stderr'))
    if (isSet(spawnClaudeCodeProcess)) {
      const spawn = spawning(callable(spawnClaudeCodeProcess, 'spawnClaudeCodeProcess'))
      this.callbacks.spawn = registry.add(spawn, false)
    }
  }

  /** The level below this one. */
  nested(given: ClaudeOptions | undefined): Layer {
    return new Layer(given, this.#registry)
  }

  #schema(given: object): void {
    const schema = asStandard(given, 'schema')
    if (schema) {
      this.options.schema = toJsonSchema(schema, 'schema')
      const id = this.#registry.add(async (value) => (await check(schema, value)).problem)
      this.callbacks.checkOutput = id
      this.callbacks.schemaId = id
      this.schema = { id, schema }
    }
  }

  #stderr(receive: (line: string) => unknown): void {
    this.callbacks.stderr = this.#registry.add(async (line: string) => {
      try {
        await receive(line)
      } catch (error) {
        warn('the stderr callback failed', error)
      }
    }, false)
  }

  #store(store: SessionStore): void {
    const path = directPath(store)
    if (path) {
      this.callbacks.sessionStore = path
      return
    }
    for (const method of ['create', 'read', 'list', 'delete'] as const) {
      callable(store[method], `sessionStore.${method}`)
    }
    this.callbacks.sessionStore = this.#registry.add(async ({ method, args }: StoreCall) => {
      const answer = await store[method](...args)
      return method === 'delete' ? null : answer
    }, false)
  }

  #servers(servers: Record<string, unknown>): void {
    const external: [string, unknown][] = []
    const inProcess: [string, unknown][] = []
    for (const [name, server] of Object.entries(servers)) {
      if (server instanceof SdkMcpServer)
        inProcess.push([name, this.#tools(server.tools, `mcpServers.${name}`)])
      else external.push([name, server])
    }
    this.options.mcpServers = Object.fromEntries(external)
    this.callbacks.toolServers = Object.fromEntries(inProcess)
  }

  #tools(tools: readonly Tool[], field: string): object[] {
    return list(tools, field).map((tool) => {
      if (!(tool instanceof Tool)) throw invalid(field, 'expected tools made by `tool` or `sdkTool`')
      return {
        ...tool.declaration,
        callback: this.#registry.add((args, context) => tool.call(args, context)),
      }
    })
  }

  #hooks(byEvent: HookCallbacks): object[] {
    return Object.entries(record(byEvent, 'hookCallbacks')).flatMap(([event, matchers]) => {
      const field = `hookCallbacks.${event}`
      return list((matchers ?? []) as HookCallbackMatcher[], field).flatMap((matcher) => {
        const { hooks, ...rest } = record(matcher, field)
        return list(hooks, `${field}.hooks`).map((hook: HookCallback) => {
          callable(hook, `${field}.hooks`)
          const callback = this.#registry.add((input: HookInput, context) =>
            hook(input, context.toolUseId, context),
          )
          return { ...rest, event, callback }
        })
      })
    })
  }
}

/** A handle, with the host that runs the functions of its calls. */
export class Scope {
  private constructor(
    readonly link: Link,
    private readonly host: Host,
    /** Whether this is a client that was made before anybody subscribed to telemetry. */
    private readonly unobserved: boolean,
    /** Whether it belongs to a client, whose turns have spans. */
    private readonly hasTurns = false,
  ) {}

  static client(options: ClaudeOptions | undefined, executor: IExecutor | undefined): Scope {
    const host = new Host()
    const client = new Scope(host.link, host, true).open('client', options, (layer, registry) => {
      if (isSet(executor)) layer.callbacks.executor = registry.add(executing(executor))
      return {}
    })
    return new Scope(client.link, host, !telemetry.hasSubscribers, true)
  }

  /** Opens something with a host of its own, and no telemetry. */
  static hosted(method: string, options: ClaudeOptions, params: object): Scope {
    const host = new Host()
    return new Scope(host.link, host, false).open(method, options, () => params)
  }

  /** Opens a method that takes options. `params` gives its other parameters. */
  open(
    method: string,
    given: ClaudeOptions | undefined,
    params?: (layer: Layer, registry: Registry) => object,
  ): Scope {
    const registry = new Registry()
    const layer = new Layer(given, registry)
    const { options, callbacks } = layer
    if (this.unobserved && telemetry.hasSubscribers) callbacks.onTelemetry = registry.add(publish, false)
    if (this.hasTurns && isTraced()) callbacks.tracer = registry.add(applySpanChange, false)
    const own = params?.(layer, registry)
    if (own && 'prompt' in own) refuseFileUrl(own.prompt, 'prompt')
    // The later jobs of a streamed batch may bring the client's first callbacks.
    const mayCallBack = registry.size > 0 || this.host.hasCallbacks || method === 'parallelStream'
    const site = mayCallBack && !CLIENT_METHODS.includes(method) ? new CallSite() : undefined
    const link = this.link.open(method, {
      ...own,
      options,
      callbacks,
      caller: currentCaller(),
      context: site?.number,
    })
    this.host.adopt(registry)
    if (site) this.host.keep(site, CONVERSATION_METHODS.includes(method) ? link : undefined)
    link.schema = layer.schema
    return new Scope(link, this.host, false, this.hasTurns)
  }

  /** Runs `use` with a level of options below this one. Its functions are kept unless `use` throws. */
  nested<R>(given: ClaudeOptions | undefined, use: (layer: Layer) => R): R {
    const registry = new Registry()
    const value = use(new Layer(given, registry))
    this.host.adopt(registry)
    return value
  }
}

/** Opens something that needs no client. A session store among the options needs a host. */
export function openAlone(
  method: string,
  params: object,
  options: Pick<ClaudeOptions, 'sessionStore'> = {},
): Link {
  if (isSet(options?.sessionStore)) return Scope.hosted(method, options, params).link
  return Link.root().open(method, {
    ...params,
    options: isRecord(options) ? { ...options, sessionStore: undefined } : options,
  })
}

function publish(record: unknown): void {
  telemetry.publish(record)
}

function attachment(given: unknown): unknown {
  if (typeof given === 'string' || given instanceof URL) return { path: given }
  return given instanceof Uint8Array ? { data: base64(given) } : given
}
