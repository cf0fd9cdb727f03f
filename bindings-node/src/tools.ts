import type { Awaitable, CallContext } from './callbacks.js'
import { invalid, ToolError, warn } from './errors.js'
import type { ToolOutput } from './generated/types.js'
import { base64, isRecord, resultText } from './json.js'
import {
  asStandard,
  check,
  isEmpty,
  type JsonSchema,
  objectOf,
  type Shape,
  type ShapeOutput,
  type StandardSchema,
  toJsonSchema,
} from './schema.js'

/** A tool's arguments: a schema of an object, its fields' schemas, or a JSON Schema. */
export type ToolInput = StandardSchema | Shape | JsonSchema

/** The arguments that a tool with this input gets. */
export type ToolArguments<I> =
  I extends StandardSchema<infer T> ? T : I extends Shape ? ShapeOutput<I> : Record<string, unknown>

/** What `tool` takes. */
export interface ToolDefinition<I extends ToolInput> {
  /** The model sees it as `mcp__functions__<name>`. */
  name: string
  /** When and how the model should use it. */
  description: string
  /** Its arguments, which are checked before it runs. Defaults to none. */
  input?: I | undefined
  /** Declares that it changes nothing, which lets the CLI run several calls at once. */
  readOnly?: boolean | undefined
  /** Lets a call run only once `canUseTool`, or a chat's `approval` event, has allowed it. */
  needsApproval?: boolean | undefined
  /** Returns a string for text, bytes for an image, or any other value for JSON. */
  run(args: ToolArguments<I>, context: CallContext): unknown
}

/** An MCP tool's answer. */
export interface CallToolResult {
  /** MCP content blocks, such as `{ type: 'text', text }`. */
  content: readonly unknown[]
  /** A value, shown as JSON. */
  structuredContent?: Record<string, unknown> | undefined
  /** Whether this reports a failure. */
  isError?: boolean | undefined
}

type Run = (args: never, context: CallContext) => unknown

/** A function that Claude may call, from `tool` or `sdkTool`. It serves any number of runs at once. */
export class Tool {
  /** Its name, without the server's. */
  readonly name: string
  /** @internal What the core is told about it. */
  readonly declaration: object
  readonly #schema: StandardSchema | undefined
  readonly #run: Run
  readonly #present: (value: never) => ToolOutput

  /** @internal */
  constructor(
    { input = {}, run, ...declaration }: Omit<ToolDefinition<ToolInput>, 'run'> & { run: Run },
    present: (value: never) => ToolOutput,
  ) {
    if (typeof run !== 'function') throw invalid('run', 'expected a function')
    const schema = isEmpty(input) ? objectOf({}, 'input') : asStandard(input, 'input')
    this.name = declaration.name
    this.declaration = { ...declaration, inputSchema: schema ? toJsonSchema(schema, 'input') : input }
    this.#schema = schema
    this.#run = run
    this.#present = present
  }

  /** @internal */
  async call(args: unknown, context: CallContext): Promise<ToolOutput> {
    try {
      const { value, problem } = this.#schema ? await check(this.#schema, args) : { value: args }
      if (problem !== undefined) throw new ToolError(`Invalid arguments: ${problem}`)
      return this.#present((await this.#run(value as never, context)) as never)
    } catch (error) {
      if (!(error instanceof ToolError || context.signal.aborted)) warn(`the tool ${this.name} failed`, error)
      throw error
    }
  }
}

/** Makes a function a tool, for the option `functions`. Passing a tool permits it. */
export function tool<I extends ToolInput = Record<never, never>>(definition: ToolDefinition<I>): Tool {
  refuseUnknownKeys(definition)
  return new Tool(definition, (value: unknown) => {
    if (typeof value === 'string') return { text: value }
    return value instanceof Uint8Array ? { image: base64(value) } : asJson(value)
  })
}

const DEFINITION_KEYS = ['name', 'description', 'input', 'readOnly', 'needsApproval', 'run']

/** What other libraries call the same keys. */
const OUR_KEYS = new Map([
  ['inputSchema', 'input'],
  ['input_schema', 'input'],
  ['parameters', 'input'],
  ['schema', 'input'],
  ['execute', 'run'],
  ['handler', 'run'],
])

function refuseUnknownKeys(definition: unknown): void {
  const form = `\`tool({ ${DEFINITION_KEYS.join(', ')} })\``
  if (!isRecord(definition)) {
    throw invalid(
      'tool',
      `expected one object, as in ${form}. \`sdkTool\` takes the official SDK's arguments.`,
    )
  }
  const unknown = Object.keys(definition as object).find((key) => !DEFINITION_KEYS.includes(key))
  if (unknown === undefined) return
  const ours = OUR_KEYS.get(unknown)
  throw invalid(unknown, `is not a known name. ${ours ? `Use \`${ours}\`` : `The form is ${form}`}.`)
}

function asJson(value: unknown): ToolOutput {
  return value === undefined || value === null ? {} : { text: resultText(value) }
}

/** Most blocks hold only strings, which may be long and need no second look. */
function plainBlock(block: unknown): unknown {
  const isPlain = isRecord(block) && Object.values(block as object).every((part) => typeof part === 'string')
  return isPlain ? block : JSON.parse(resultText(block))
}

/** A tool whose handler answers with MCP content blocks, so one answer can mix text and images. */
export function sdkTool<I extends ToolInput>(
  name: string,
  description: string,
  input: I,
  handler: (args: ToolArguments<I>, context: CallContext) => Awaitable<CallToolResult>,
  extras?: {
    annotations?: { readOnlyHint?: boolean | undefined } | undefined
    needsApproval?: boolean | undefined
  },
): Tool {
  const readOnly = extras?.annotations?.readOnlyHint
  const definition = {
    name,
    description,
    input,
    readOnly,
    needsApproval: extras?.needsApproval,
    run: handler,
  }
  return new Tool(definition, (result: CallToolResult) => {
    if (!Array.isArray(result?.content)) throw invalid('content', 'the handler must return a list of blocks')
    const content = result.content.map(plainBlock)
    return { content, ...asJson(result.structuredContent), isError: result.isError }
  })
}

/** Tools that run in this process, as a value for `mcpServers`. */
export class SdkMcpServer {
  /** @internal */
  constructor(name: string, tools: readonly Tool[]) {
    this.name = name
    this.tools = tools
  }

  /** A label. The model knows the server by its key in `mcpServers`. */
  readonly name: string
  /** Its tools. */
  readonly tools: readonly Tool[]
}

/** Groups tools as an in-process MCP server. */
export function createSdkMcpServer(server: {
  name: string
  /** Not used. It lets a call that was written for the official SDK stand. */
  version?: string | undefined
  tools?: readonly Tool[] | undefined
}): SdkMcpServer {
  return new SdkMcpServer(server.name, server.tools ?? [])
}
