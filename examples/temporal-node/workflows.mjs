import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow'

const { turn } = proxyActivities({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '10 seconds',
  retry: { maximumAttempts: 3 },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
})

/** Asks the prompts one after another in one conversation, each on whichever worker is free. */
export async function converse(prompts) {
  const answers = []
  for (const prompt of prompts) {
    const { text } = await turn({ prompt })
    answers.push(text)
  }
  return answers
}
