import type { SlashCommand } from './session.ts';

export interface OfferedCommand extends SlashCommand {
  argumentHint: string;
}

/** The running Claude's own list, which has no hints, or the catalog's while there is none. */
export function offeredCommands(live: SlashCommand[] | undefined, catalog: OfferedCommand[]): OfferedCommand[] {
  const hints = new Map(catalog.map(({ name, argumentHint }) => [name, argumentHint]));
  return live?.map((command) => ({ ...command, argumentHint: hints.get(command.name) ?? '' })) ?? catalog;
}
