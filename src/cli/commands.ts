import type { Command } from 'commander';
import { acpCommands } from './acp-commands.ts';

/** Each declares its commands and imports their code only when one runs, which keeps every start quick. */
export const commandGroups: ((program: Command) => void)[] = [acpCommands];
