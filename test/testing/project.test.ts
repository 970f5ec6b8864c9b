import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { CLAUDES, drive, mcpConfig, replies, text, toolUse } from '../support/index.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

function projectWith(files: Record<string, string | object>) {
  const project = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return project;
}

const running = (...commands: string[]) => [{ hooks: commands.map((command) => ({ type: 'command', command })) }];

test.each(CLAUDES)(
  'a test sees that each hook ran, failed, blocked or added context, on $version',
  async ({ path }) => {
    const denial = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny' } });
    const script = '#!/bin/sh\necho "not here" >&2; exit 2\n';
    const project = projectWith({
      'guard.sh': script,
      'no-run-bit.sh': script,
      'deny.json': denial,
      '.claude/settings.json': {
        hooks: {
          UserPromptSubmit: running('true', 'echo Mind the heron'),
          PreToolUse: running('./guard.sh', './no-run-bit.sh', 'cat deny.json'),
        },
      },
    });
    chmodSync(join(project, 'guard.sh'), 0o755);
    const session = await drive(replies([toolUse('Bash', { command: 'touch made' })]), { project, claude: path });
    await session.send('Go');
    await session.turnEnd();

    expect(
      Object.fromEntries(
        session.hooks.map(({ command, event, outcome, output }) => [command, [event, outcome, output]]),
      ),
    ).toEqual({
      true: ['UserPromptSubmit', 'ran', ''],
      'echo Mind the heron': ['UserPromptSubmit', 'added-context', 'Mind the heron'],
      './guard.sh': ['PreToolUse', 'blocked', 'not here'],
      './no-run-bit.sh': ['PreToolUse', 'failed', expect.stringContaining('Permission denied')],
      'cat deny.json': ['PreToolUse', 'blocked', denial],
    });
    expect(session.events).toContainEqual({
      type: 'notice',
      sessionId: session.id,
      level: 'warning',
      text: expect.stringContaining('no-run-bit.sh'),
    });
    expect(session.events.findLast(({ type }) => type === 'tool')).toMatchObject({ name: 'Bash', status: 'failed' });
  },
);

test("a project's servers and plugins load, and nothing done in the copy reaches the original", async () => {
  const repository = projectWith({
    'notes.txt': 'old\n',
    '.mcp.json': mcpConfig(),
    '.claude-plugin/plugin.json': { name: 'mine' },
    'hooks/hooks.json': { hooks: { Stop: running('echo from my plugin') } },
  });
  commitAll(repository);
  const project = join(temporaryFolder(), 'tree');
  git(repository, 'worktree', 'add', project);
  symlinkSync(join(project, 'notes.txt'), join(project, 'link'));
  const head = git(project, 'rev-parse', 'HEAD');
  const command =
    'echo new > link; touch made; git -c user.name=a -c user.email=a@example.test commit -qam Change; cat notes.txt';
  const session = await drive(
    replies([toolUse('mcp__test__echo', { text: 'heron' })], [toolUse('Bash', { command })]),
    { project, mode: 'auto' },
  );
  await session.send('Go');
  await session.turnEnd();

  expect(session.model.requests.flatMap(({ results }) => results.map((result) => result.text))).toEqual([
    'heron',
    'new',
  ]);
  expect(session.hooks).toMatchObject([{ event: 'Stop', output: 'from my plugin' }]);
  expect([readFileSync(join(project, 'notes.txt'), 'utf8'), existsSync(join(project, 'made'))]).toEqual([
    'old\n',
    false,
  ]);
  expect(git(project, 'rev-parse', 'HEAD')).toBe(head);
});

test('a mistake in a test fails at once, and says what there is', async () => {
  await expect(drive(replies(), { cwd: '.' } as object)).rejects.toThrow(/no option "cwd". It has project, files/);
  await expect(drive(replies(), { project: 'no-such' })).rejects.toThrow(/no-such is no folder/);

  const session = await drive(replies([text('First this.'), toolUse('Bash', { command: 'touch made' })]), {
    trusted: false,
  });
  await session.send('Go');
  const dialog = await session.nextCard('dialog');
  await expect(session.answer(dialog, 'Sure')).rejects.toThrow(/\(No, exit\), "option-2" \(Yes, I trust this folder\)/);
  await session.answer(dialog, 'Yes, I trust this folder');
  await expect(session.turnEnd()).rejects.toThrow(
    /^The turn cannot end, as nobody answers this permission card[\s\S]*│ touch made/,
  );
  await session.allow(await session.nextCard('permission'));
  expect((await session.turnEnd()).stopReason).toBe('end_turn');
});
