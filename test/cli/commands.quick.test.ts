import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { commandGroups } from '../../src/cli/commands.ts';
import { PROJECT_ROOT } from '../support/paths.ts';

const manual = readFileSync(join(PROJECT_ROOT, 'docs/reference/commands.md'), 'utf8');
const program = new Command('tandem');
for (const register of commandGroups) register(program);

function leavesOf(command: Command, path = command.name()): { path: string; command: Command }[] {
  if (command.commands.length === 0) return [{ path, command }];
  return command.commands.flatMap((child) => leavesOf(child, `${path} ${child.name()}`));
}

test.each(leavesOf(program))('$path has an example in its help, and is in the manual', ({ path, command }) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.slice(help.indexOf('\nExample'))).toContain(path);
  const names = [`\`${path.split(' ')[1]}\``, ...command.options.flatMap(({ envVar }) => envVar ?? [])];
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});
