// One turn as a Temporal activity. The options stay on the worker, so credentials stay out of workflow history.

import { ApplicationFailure, activityInfo, cancellationSignal, heartbeat, log } from '@temporalio/activity'
import { Claude } from 'towline'

export function createActivities(options) {
  const claude = new Claude(options)

  async function turn({ prompt, retryAfterTools }) {
    const { workflowExecution, activityId } = activityInfo()
    const beating = setInterval(heartbeat, 1000)
    try {
      // Every attempt has the same `turnKey`, so at most one takes effect, even if an older one is still alive.
      const { text, sessionId, cost } = await claude.query(prompt, {
        sessionKey: workflowExecution.runId,
        turnKey: activityId,
        retryAfterTools,
        signal: cancellationSignal(),
      })
      return { text, sessionId, cost }
    } catch (error) {
      cancellationSignal().throwIfAborted()
      if (error.code === 'tools_already_ran') {
        throw ApplicationFailure.nonRetryable(error.message, 'ToolsAlreadyRanError')
      }
      // The message and stderr may quote a credential, so only the log gets them.
      log.warn('The turn failed', { error })
      throw ApplicationFailure.create({
        type: error.name,
        message: `${error.name} (the worker's log has more)`,
        nonRetryable: !error.transient && error.code !== 'store_failed',
      })
    } finally {
      clearInterval(beating)
    }
  }

  return { turn }
}
