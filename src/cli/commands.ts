import type { Command } from 'commander';

/** Each declares its commands and imports their code only when one runs, which keeps every start quick. */
export const commandGroups: ((program: Command) => void)[] = [];
