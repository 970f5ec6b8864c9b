/** Built-ins that only the interactive Claude Code has, so that its own listing leaves them out. */
export const TERMINAL_COMMANDS: { name: string; description: string }[] = [
  { name: 'help', description: 'Show help and shortcuts' },
  { name: 'status', description: 'Show the version, account, model and settings in use' },
  { name: 'usage', description: 'Show cost and plan usage' },
  { name: 'rewind', description: 'Restore the code or the conversation to an earlier point' },
  { name: 'permissions', description: 'Show the permission rules' },
  { name: 'export', description: 'Export the conversation' },
];

const ONLY_IN_A_TERMINAL = ['login', 'logout'];
/** Commands that end the process, or act on a terminal that an editor does not have. */
const POINTLESS_ELSEWHERE = ['exit', 'quit', 'terminal-setup', 'vim', 'tui', 'color', 'heapdump'];

export function isOffered(name: string): boolean {
  return !name.startsWith('_') && !ONLY_IN_A_TERMINAL.includes(name) && !POINTLESS_ELSEWHERE.includes(name);
}

/** Signing in and out is only ever Claude's own flow, in a terminal. */
export function needsTerminal(name: string): boolean {
  return ONLY_IN_A_TERMINAL.includes(name);
}

export function rewinds(name: string): boolean {
  return name === 'rewind' || name === 'checkpoint';
}

export interface Command {
  name: string;
  argument: string;
}

/** The slash command that a prompt would be, if Claude knows the name. */
export function parseCommand(text: string): Command | undefined {
  const [, name, argument = ''] = /^\s*\/([\w:.-]+)(?:\s+([\s\S]*))?$/.exec(withoutInvisibles(text)) ?? [];
  return name ? { name, argument: argument.trim() } : undefined;
}

/** Claude Code removes these before it looks for a command, or for a word that ends it. */
export function withoutInvisibles(text: string): string {
  return text.replace(/[^\P{Cc}\t\n\r]|[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, '');
}
