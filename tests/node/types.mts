// Checked by tsc and never run.

import {
  type ChatEvent,
  Claude,
  type Event,
  type PermissionMode,
  type QueryResult,
  type StreamEvent,
  sdkTool,
  type TowlineError,
  tool,
} from 'towline'
import { ScriptedModel } from 'towline/testing'
import { z } from 'zod'

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
declare function typeOf<A>(value: A): { is<B>(...same: Same<A, B> extends true ? [] : [never]): void }

const schema = z.object({ day: z.string().transform((text) => new Date(text)) })

using model = new ScriptedModel([{ text: 'hi' }])
await using claude = new Claude(model.options)
await using session = claude.session({ schema })

typeOf(await claude.query('')).is<QueryResult>()
typeOf(await claude.query('', { schema })).is<QueryResult<{ day: Date }>>()
claude.session({ resume: session.sessionId })
typeOf((await claude.query('')).structured).is<unknown>()
typeOf((await claude.query('', { schema: { type: 'object' } })).structured).is<unknown>()
typeOf((await claude.query('', { schema })).structured.day).is<Date>()
typeOf((await claude.query('', { schema: { name: z.string() } })).structured.name).is<string>()
typeOf((await session.stream('').done()).structured.day).is<Date>()
typeOf((await new Claude({ schema }).chat().send('')).structured.day).is<Date>()
typeOf((await claude.parallel([''], { schema }))[0].structured.day).is<Date>()
claude.loop('5m', '', { schema }).on('result', (result) => typeOf(result.structured.day).is<Date>())

for (const outcome of await claude.parallel([''], { settle: true })) {
  if (outcome.error) typeOf(outcome.error).is<TowlineError>()
  else typeOf(outcome.result.text).is<string>()
}

for await (const event of claude.stream('')) {
  typeOf(event).is<Event>()
  if (event.type === 'tool_use' && event.toolName === 'Bash') typeOf(event.toolInput.command).is<string>()
  if (event.type === 'tool_use' && event.toolName === 'mcp__shop__stock')
    typeOf(event.toolInput.item).is<unknown>()
  if (event.type === 'init') typeOf(event.permissionMode).is<PermissionMode>()
  if (event.type === 'session_state_changed') typeOf(event.state).is<'running' | 'requires_action' | 'idle'>()
  // @ts-expect-error: only some events have text
  event.text
}

for await (const event of claude.chat()) {
  typeOf(event).is<ChatEvent>()
  if (event.type === 'approval' && event.toolName === 'Edit') typeOf(event.toolInput.file_path).is<string>()
  if (event.type === 'question') event.answer({ 'Which?': ['a', 'b'] })
  // @ts-expect-error: an approval is allowed or denied
  if (event.type === 'approval') event.answer({})
}

tool({ name: '', description: '', input: schema, run: ({ day }) => typeOf(day).is<Date>() })
tool({ name: '', description: '', input: { type: 'object' }, run: ({ day }) => typeOf(day).is<unknown>() })
sdkTool('', '', { id: z.number() }, ({ id }) => ({ content: [typeOf(id).is<number>()] }))

new Claude({
  env: { ...process.env, GONE: null },
  canUseTool: (_name, _input, call) => {
    if (call.toolName === 'WebFetch') typeOf(call.toolInput.url).is<string>()
    return { behavior: 'allow' }
  },
  hookCallbacks: {
    PreToolUse: [
      {
        hooks: [
          (input) => void (input.tool_name === 'Read' && typeOf(input.tool_input.file_path).is<string>()),
        ],
      },
    ],
    PostCompact: [{ hooks: [(input) => typeOf(input.compact_summary).is<string>()] }],
    // @ts-expect-error: a stop is about no tool
    Stop: [{ hooks: [(input) => void input.tool_name] }],
  },
})

// @ts-expect-error: no such option
claude.query('', { modle: 'opus' })
// @ts-expect-error: no such mode
claude.setPermissionMode('plna')
// @ts-expect-error: no such event
claude.stream('').on('txet', () => {})
// @ts-expect-error: the boundary is private
claude.scope

export const ownCall: StreamEvent = { type: 'tool_use', toolName: 'Own', toolInput: {}, toolUseId: '1' }
