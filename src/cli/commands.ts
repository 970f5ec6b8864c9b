import type { Command } from 'commander';
import { acpCommands } from './acp-commands.ts';
import { backgroundCommands } from './background-commands.ts';
import { completionCommand } from './completion.ts';
import { permitCommands } from './permit-commands.ts';
import { prefsCommands } from './prefs-commands.ts';
import { terminalCommands } from './terminal-commands.ts';
import { webCommands } from './web-commands.ts';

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
