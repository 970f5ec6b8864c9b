import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ask, question, replies, scene, TANDEM, until } from '../../support/index.ts';
import { ok } from '../../support/shell.ts';

const NAME = `it's "a:b" $(touch pwned) \`x\` *!`;

const SHELLS = [
  { command: ['bash', '--norc', '-i'], setUp: 'eval "$(tandem completion bash)"' },
  { command: ['zsh', '-fi'], setUp: 'autoload compinit; compinit -uD; eval "$(tandem completion zsh)"' },
  { command: ['fish', '-Ni'], setUp: 'set fish_autosuggestion_enabled 0; tandem completion fish | source' },
].filter(({ command: [shell = ''] }) => spawnSync(shell, ['--version']).status === 0);

test(`Tab completes commands, flags, names and a card's options in ${SHELLS.map(({ command }) => command[0])}`, async () => {
  const world = await scene(replies([ask(question('Which one?', ['Plain files', 'SQLite']))]));
  await ok(world, 'start', '--name', NAME, 'go');
  await world.tandem(['wait']);
  // What the shell would have run is written down, a word a line.
  const real = `[ "$1" = completion ] && exec ${process.execPath} ${TANDEM} "$@"`;
  world.write('bin/tandem', `#!/bin/sh\n${real}\nprintf '%s\\n' "$@" > ran.tmp && mv ran.tmp ran\n`);
  chmodSync(world.path('bin/tandem'), 0o755);
  const env = { PATH: `${world.path('bin')}:${process.env.PATH}` };

  expect(SHELLS).not.toEqual([]);
  for (const { command, setUp } of SHELLS) {
    const shell = world.terminal([], { command, env });
    const runs = async (keys: string) => {
      world.write('ran', '');
      shell.type(`${keys}\r`);
      return (await until(() => world.read('ran'), shell.screen)).trimEnd().split('\n');
    };
    await runs(`${setUp}; tandem ready`);
    expect(await runs('tandem wai\t--an\tit\t'), command[0]).toEqual(['wait', '--any', NAME]);
    expect(await runs('tandem log "it\t'), command[0]).toEqual(['log', NAME]);
    expect(await runs('tandem permit al\t\t--option Pl\t'), command[0]).toEqual([
      'permit',
      'allow',
      NAME,
      '--option',
      'Plain files',
    ]);
    expect(await runs('tandem chat --questions=c\t--claude bin/t\t'), command[0]).toEqual([
      'chat',
      '--questions=card',
      '--claude',
      'bin/tandem',
    ]);
  }
  expect(world.read('pwned')).toBeUndefined();
});
