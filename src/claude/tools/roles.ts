// The few tools that a session treats apart from the rest.

interface Call {
  name: string;
  input: Record<string, unknown>;
}

/** What Claude's own dialog for this call asks. An MCP server's question tool shows a form of its own. */
export function askedFor({ name }: Pick<Call, 'name'>): 'question' | 'plan' | 'permission' {
  if (name === 'AskUserQuestion') return 'question';
  return name === 'ExitPlanMode' ? 'plan' : 'permission';
}

export function planOf({ input }: Call): string | undefined {
  return typeof input.plan === 'string' ? input.plan : undefined;
}

/** Whether its output grows in a file while the turn waits for it. */
export function hasLiveOutput({ name, input }: Call): boolean {
  return name === 'Bash' && !input.run_in_background;
}
