// The AI SDK's UI message stream as a Web `Response`. The core writes the stream itself.

const HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  'x-vercel-ai-ui-message-stream': 'v1',
  // Tells nginx to pass each event on at once.
  'x-accel-buffering': 'no',
}

/** @internal Cancelling the response's body leaves the stream. */
export function eventStreamResponse(pieces: AsyncIterator<string>): Response {
  const encoder = new TextEncoder()
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const piece = await pieces.next()
      if (piece.done) controller.close()
      else controller.enqueue(encoder.encode(piece.value))
    },
    async cancel() {
      await pieces.return?.()
    },
  })
  return new Response(body, { headers: HEADERS })
}
