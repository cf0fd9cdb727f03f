"""Workflow code for one turn."""

from datetime import timedelta
from typing import Any

from temporalio import exceptions, workflow
from temporalio.common import RetryPolicy

from ._data import ACTIVITY, Policy, Turn, TurnResult
from ._failures import Failure, refusal


async def execute_turn(turn: Turn, policy: Policy | None = None, **options: Any) -> TurnResult:
    """Runs a turn from your own workflow. `options`, such as `task_queue`, go to `workflow.execute_activity`."""
    policy = policy or Policy()
    check_policy(policy)
    defaults: dict[str, Any] = {
        "start_to_close_timeout": timedelta(seconds=policy.timeout),
        "heartbeat_timeout": timedelta(seconds=policy.heartbeat_timeout),
        "retry_policy": RetryPolicy(maximum_attempts=policy.attempts),
        # The next turn must find the interrupted one stored.
        "cancellation_type": workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    }
    try:
        result: TurnResult = await workflow.execute_activity(
            ACTIVITY, turn, result_type=TurnResult, **(defaults | options)
        )
    except exceptions.ActivityError as error:
        if isinstance(error.cause, exceptions.TimeoutError):
            raise _copy(error) from _timed_out(error.cause)
        raise
    return result


def _timed_out(timeout: exceptions.TimeoutError) -> exceptions.ApplicationError:
    # No worker has reported how far the last attempt came.
    error = Failure("TimeoutError", timeout.message).to_error(tools_may_have_run=True)
    error.__cause__ = timeout
    return error


def _copy(error: exceptions.ActivityError) -> exceptions.ActivityError:
    """The original would be sent on as the server wrote it, whatever its cause is set to."""
    return exceptions.ActivityError(
        error.message,
        scheduled_event_id=error.scheduled_event_id,
        started_event_id=error.started_event_id,
        identity=error.identity,
        activity_type=error.activity_type,
        activity_id=error.activity_id,
        retry_state=error.retry_state,
    )


def require(holds: bool, field: str, problem: str) -> None:
    if not holds:
        raise refusal(field, problem)


def check_policy(policy: Policy) -> None:
    for name, value in vars(policy).items():
        require(value > 0, name, "must be more than 0")
