// What Claude Code's own tools take. A newer CLI may add fields and tools.

/** The input of each built-in tool, by its name. Declare more members to add the tools of a newer CLI. */
export interface BuiltInToolInputs {
  Agent: {
    description: string
    prompt: string
    subagent_type?: string
    model?: string
    run_in_background?: boolean
  }
  AskUserQuestion: {
    questions: {
      question: string
      header: string
      options: { label: string; description: string; preview?: string }[]
      multiSelect: boolean
    }[]
  }
  Bash: {
    command: string
    timeout?: number
    description?: string
    run_in_background?: boolean
    dangerouslyDisableSandbox?: boolean
  }
  CronCreate: { cron: string; prompt: string; recurring?: boolean; durable?: boolean }
  CronDelete: { id: string }
  Edit: { file_path: string; old_string: string; new_string: string; replace_all?: boolean }
  EnterWorktree: { name?: string; path?: string }
  ExitWorktree: { action: 'keep' | 'remove'; discard_changes?: boolean }
  Glob: { pattern: string; path?: string }
  Grep: {
    pattern: string
    path?: string
    glob?: string
    type?: string
    output_mode?: 'content' | 'files_with_matches' | 'count'
    context?: number
    head_limit?: number
    offset?: number
    multiline?: boolean
  }
  Monitor: { description: string; timeout_ms: number; command?: string }
  NotebookEdit: {
    notebook_path: string
    new_source: string
    cell_id?: string
    cell_type?: 'code' | 'markdown'
    edit_mode?: 'replace' | 'insert' | 'delete'
  }
  Read: { file_path: string; offset?: number; limit?: number; pages?: string }
  SendMessage: { to: string; message: string; summary?: string }
  Skill: { skill: string; args?: string }
  TaskStop: { task_id?: string }
  WebFetch: { url: string; prompt: string }
  WebSearch: { query: string; allowed_domains?: string[]; blocked_domains?: string[] }
  Write: { file_path: string; content: string }
}

/** The tools whose input has no type here: those of MCP servers, yours among them, and the remaining built-in ones. */
type OtherToolName =
  | `mcp__${string}`
  | `Task${'' | 'Create' | 'Get' | 'List' | 'Output' | 'Update'}`
  | `${'Enter' | 'Exit'}PlanMode`
  | `${'ListMcpResources' | 'ReadMcpResource'}Tool`
  | 'CronList'
  | 'ListAgents'
  | 'LSP'
  | 'PowerShell'
  | 'ReportFindings'
  | 'ScheduleWakeup'
  | 'SendUserMessage'
  | 'StructuredOutput'
  | 'TodoWrite'
  | 'ToolSearch'
  | 'Workflow'

type Fields = Record<string, unknown>

type Call<NameKey extends string, InputKey extends string> =
  | {
      [Name in keyof BuiltInToolInputs]: Record<NameKey, Name> &
        Record<InputKey, BuiltInToolInputs[Name] & Fields>
    }[keyof BuiltInToolInputs]
  | (Record<NameKey, Exclude<OtherToolName, keyof BuiltInToolInputs>> & Record<InputKey, Fields>)

/** A tool's name and its input. Comparing `toolName` gives `toolInput` that tool's type. */
export type ToolCall = Call<'toolName', 'toolInput'>

/** The same in a hook's input, which has the CLI's own keys. */
export type ToolHookCall = Call<'tool_name', 'tool_input'>
