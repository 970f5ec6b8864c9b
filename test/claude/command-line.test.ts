import { expect, test } from 'vitest';
import { askClaudeVersion, isSupported, OLDEST_SUPPORTED } from '../../src/claude/install/locate.ts';
import { opensSession, parseInvocation } from '../../src/claude/process/invocation.ts';
import { BOTH_CLAUDES, CLAUDE, scene } from '../support/index.ts';

test("every flag and command in the real Claude Code's help is read as the help says", async () => {
  const { stdout } = await (await scene()).tandem(['--help'], { command: [CLAUDE] });
  const [options = '', commands = ''] = stdout.split('\nCommands:\n');
  const flags = [...options.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)(?: ([<[]\S+))?/gm)];
  expect(flags.length).toBeGreaterThan(50);
  for (const [, names = '', value = ''] of flags) {
    for (const name of names.split(', ')) {
      const taken = (...next: string[]) => parseInvocation([name, ...next]).flags[0]?.words.slice(1);
      expect(taken('a', 'b'), name).toEqual(value.includes('...') ? ['a', 'b'] : value ? ['a'] : []);
      expect(taken('--x'), name).toEqual(value.startsWith('<') ? ['--x'] : []);
    }
  }
  const names = [...commands.matchAll(/^ {2}([\w|-]+)/gm)].flatMap(([, name = '']) => name.split('|'));
  expect(names).toContain('mcp');
  expect(names.filter((name) => opensSession([name]))).toEqual([]);
});

test('the version is read from each real binary, and the oldest supported is one that is tested', async () => {
  const { env } = (await scene()).home;
  for (const { path, version } of BOTH_CLAUDES) expect(await askClaudeVersion(path, env)).toBe(version);
  expect(BOTH_CLAUDES.at(-1)?.version).toBe(OLDEST_SUPPORTED);
  expect(await askClaudeVersion(process.execPath, env)).toBeUndefined();
  expect(['2.1.99', '2.1.305', '2.1.306', '2.10.0', '3'].map(isSupported)).toEqual([false, false, true, true, true]);
});
