// The AI SDK's own chat client, which is what `useChat` wraps.

import * as ai6 from 'ai'
import * as ai7 from 'ai-7'
import { until } from './support.mjs'

export const SDKS = { 6: ai6, 7: ai7 }

/** A page, which answers by the SDK's own rule for sending approvals. */
export function openPage(api, { id = 'chat', messages = [], headers = {}, sdk = ai7 } = {}) {
  const state = {
    status: 'ready',
    error: undefined,
    messages,
    pushMessage: (message) => state.messages.push(structuredClone(message)),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
    snapshot: structuredClone,
  }
  const chat = new sdk.AbstractChat({
    id,
    state,
    transport: new sdk.DefaultChatTransport({ api, headers }),
    sendAutomaticallyWhen: sdk.lastAssistantMessageIsCompleteWithApprovalResponses,
  })
  const parts = () => chat.messages.at(-1)?.parts ?? []
  const asking = () => parts().find((part) => part.state === 'approval-requested')
  return {
    chat,
    parts,
    asking,
    tools: () => parts().filter(sdk.isToolUIPart),
    text: () => parts().reduce((text, part) => (part.type === 'text' ? text + part.text : text), ''),
    /** Answers the open approval, and waits for the stream that the SDK then opens by itself. */
    async answer(approved, reason) {
      const { id } = asking().approval
      await chat.addToolApprovalResponse({ id, approved, reason })
      const isAnswered = (part) => part.approval?.id === id && part.state === 'approval-responded'
      await until(() => chat.error || (chat.status === 'ready' && (asking() || !parts().some(isAnswered))))
      if (chat.error) throw chat.error
    },
  }
}
