import { ask } from '../../ask.mjs'

export async function GET() {
  return new Response(await ask())
}
