import type { Command } from 'commander';
import { backgroundCommands } from './background-commands.ts';
import { completionCommand } from './completion.ts';
import { permitCommands } from './permit-commands.ts';
import { prefsCommands } from './prefs-commands.ts';
import { acpCommands, webCommands } from './server-commands.ts';
import { terminalCommands } from './terminal-commands.ts';

/** Each declares its commands and imports their code only when one runs, which keeps every start quick. */
export const commandGroups: ((program: Command) => void)[] = [
  acpCommands,
  terminalCommands,
  backgroundCommands,
  permitCommands,
  prefsCommands,
  webCommands,
  completionCommand,
];
