// Starts a Next.js server on loopback, and prints what its route answers.
//   node get.mjs SCRIPT [ARGUMENT...]

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

const probe = createServer().listen(0, '127.0.0.1')
await once(probe, 'listening')
const { port } = probe.address()
await once(probe.close(), 'close')

const env = { ...process.env, PORT: port, HOSTNAME: '127.0.0.1' }
const server = spawn(process.execPath, process.argv.slice(2), { env, stdio: ['ignore', 'ignore', 'inherit'] })
try {
  let response
  for (const deadline = Date.now() + 60_000; !response && server.exitCode === null; await sleep(100)) {
    if (Date.now() > deadline) throw new Error('The server did not start.')
    response = await fetch(`http://127.0.0.1:${port}/ask`).catch(() => undefined)
  }
  console.log(await response.text())
} finally {
  server.kill('SIGKILL')
}
