// A query with a tool, a path given as a URL, and a Node stream: the last two load Node's modules late.

import { pathToFileURL } from 'node:url'
import { Claude, tool } from 'towline'
import { ScriptedModel } from 'towline/testing'

export async function ask() {
  const model = new ScriptedModel([{ tools: [{ name: 'mcp__functions__tide', input: {} }] }, { text: '{result}' }])
  const tide = tool({ name: 'tide', description: 'When the water is high.', run: () => 'At noon.' })
  const claude = new Claude({ ...model.options, executable: process.env.CLAUDE_CLI, functions: [tide] })
  try {
    const turn = claude.stream('When?', { cwd: pathToFileURL(model.cwd) })
    return (await turn.toReadable().toArray()).join('')
  } finally {
    await claude.close()
    model.close()
  }
}
