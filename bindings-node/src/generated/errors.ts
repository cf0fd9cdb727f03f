// Written by `cargo xtask generate` from core/src/types. Do not edit.

import type { BatchOutcome } from './types.js'

/** Why a call failed. Every kind carries the same details. */
export class TowlineError extends Error {
  /** The name of its class without `Error`, such as `RateLimit`. */
  get kind(): string {
    return this.name.replace(/Error$/, '')
  }

  /** The option or argument at fault. */
  declare readonly field?: string
  /**
   * `store_failed` when a session store raised or did not answer. The CLI's reason when it refused to start. For a terminal: `picker_open`,
   * `cwd_not_allowed`, or a start-up failure such as `auth_blocked`.
   */
  declare readonly code?: string
  /** For a failed turn: whether the same prompt may succeed later. It does not say that repeating it is safe. */
  declare readonly transient?: boolean
  /** The API's HTTP status. */
  declare readonly status?: number
  /** When the limit resets, in seconds since 1970. */
  declare readonly resetsAt?: number
  /** The CLI that was run or looked for. */
  declare readonly executable?: string
  /** The CLI's exit code. */
  declare readonly exitCode?: number
  /** The signal that ended the CLI, such as `SIGKILL`. */
  declare readonly signal?: string
  /** The end of the CLI's standard error. */
  declare readonly stderr?: string
  /** The start of the output that could not be read. */
  declare readonly rawOutput?: string
  /** The time limit that passed, in milliseconds. */
  declare readonly timeoutMs?: number
  /** The conversation's id. */
  declare readonly sessionId?: string
  /** What the failed turn cost, in dollars. */
  declare readonly cost?: number
  /** The text that had arrived. */
  declare readonly partialText?: string
  /** The jobs of a failed batch that had succeeded. */
  declare readonly results?: Array<BatchOutcome>

  static {
    this.prototype.name = 'TowlineError'
  }

  /** For `JSON.stringify`, which would leave out the kind and the message. The stack and the cause stay out. */
  toJSON(): Record<string, unknown> {
    return { name: this.name, kind: this.kind, message: this.message, ...Object.fromEntries(Object.entries(this)) }
  }
}

/** No `claude` was found. */
export class CliNotFoundError extends TowlineError {
  static {
    this.prototype.name = 'CliNotFoundError'
  }
}

/** The CLI is too old. */
export class CliVersionError extends TowlineError {
  static {
    this.prototype.name = 'CliVersionError'
  }
}

/** The CLI failed, or ended without an answer. */
export class CliExecutionError extends TowlineError {
  static {
    this.prototype.name = 'CliExecutionError'
  }
}

/** A time limit passed. */
export class CliTimeoutError extends TowlineError {
  static {
    this.prototype.name = 'CliTimeoutError'
  }
}

/** The CLI's output could not be read. */
export class ParseError extends TowlineError {
  static {
    this.prototype.name = 'ParseError'
  }
}

/** An option or an argument is wrong. */
export class ValidationError extends TowlineError {
  static {
    this.prototype.name = 'ValidationError'
  }
}

/** The API refused or failed. */
export class ApiError extends TowlineError {
  static {
    this.prototype.name = 'ApiError'
  }
}

/** An API error: the credentials are missing or were refused. */
export class AuthError extends ApiError {
  static {
    this.prototype.name = 'AuthError'
  }
}

/** An API error: a rate limit or a usage limit was reached. */
export class RateLimitError extends ApiError {
  static {
    this.prototype.name = 'RateLimitError'
  }
}

/** A limit on turns or dollars was reached. */
export class LimitError extends TowlineError {
  static {
    this.prototype.name = 'LimitError'
  }
}

/** The answer did not meet the schema, even after a repair turn. */
export class OutputError extends TowlineError {
  static {
    this.prototype.name = 'OutputError'
  }
}

/** One of the host's callbacks failed. */
export class CallbackError extends TowlineError {
  static {
    this.prototype.name = 'CallbackError'
  }
}

/** There is no such conversation. */
export class SessionNotFoundError extends TowlineError {
  static {
    this.prototype.name = 'SessionNotFoundError'
  }
}

/** The conversation is open elsewhere. */
export class SessionBusyError extends TowlineError {
  static {
    this.prototype.name = 'SessionBusyError'
  }
}

/** Stored history could not be read or changed. */
export class HistoryError extends TowlineError {
  static {
    this.prototype.name = 'HistoryError'
  }
}

/** A terminal shows a picker or a dialog, or its state is unknown, so the prompt was not typed. */
export class PickerOpenError extends TowlineError {
  static {
    this.prototype.name = 'PickerOpenError'
  }
}

/** A terminal did not get as far as its input box. `code` names the cause. */
export class StartupError extends TowlineError {
  static {
    this.prototype.name = 'StartupError'
  }
}

/** The call was cancelled, or its handle was closed. */
export class AbortError extends TowlineError {
  static {
    this.prototype.name = 'AbortError'
  }
}
