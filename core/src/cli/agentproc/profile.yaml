# Claude Code as an AgentProc agent. `towline agentproc --help` lists more arguments.
command: towline
args: ["agentproc"]
# cwd: /path/to/project
timeout_secs: 1800
streaming: true
# Tools that need permission are put to the runner. With false they are denied.
permission: true
# The runner passes on little but PATH and HOME. The agent drops those of these that are unset.
env:
  ANTHROPIC_API_KEY: "${ANTHROPIC_API_KEY}"
  ANTHROPIC_AUTH_TOKEN: "${ANTHROPIC_AUTH_TOKEN}"
  ANTHROPIC_BASE_URL: "${ANTHROPIC_BASE_URL}"
  CLAUDE_CLI: "${CLAUDE_CLI}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "${CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC}"
  CLAUDE_CODE_OAUTH_TOKEN: "${CLAUDE_CODE_OAUTH_TOKEN}"
  CLAUDE_CONFIG_DIR: "${CLAUDE_CONFIG_DIR}"
  HTTPS_PROXY: "${HTTPS_PROXY}"
  NO_PROXY: "${NO_PROXY}"
