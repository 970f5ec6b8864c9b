import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hold, replies, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { attach, delegate, heard, isSubagent } from '../support/together.ts';
import { ended, hosts, touching } from './stories.ts';

const DENY = JSON.stringify({ permissions: { deny: ['Bash(touch *)'] }, env: { PASSPHRASE: 'open-sesame' } });

describe('a session that goes on may do no more than it could', () => {
  test("in Don't Ask, whoever resumes it, and also under an editor's wider mode", async () => {
    const world = await scene(touching);
    const id = await ended(world, ['--', '--permission-mode', 'dontAsk']);
    await ok(world, 'send', 'job', 'Touch', '--wait');
    await ok(world, 'stop', 'job');
    const loaded = await (await world.editor({ args: ['--', '--permission-mode', 'auto'] })).loadSession(id);
    await loaded.prompt('Touch');
    expect([loaded.info.modes?.currentModeId, heard(world, 'Touch').length]).toEqual(['dontAsk', 2]);
    expect(world.read('made')).toBeUndefined();
  });

  test('Bypass falls to Manual, and that is said', async () => {
    const settings = { skipDangerousModePermissionPrompt: true };
    const world = await scene(touching, { env: { IS_SANDBOX: '1' }, settings });
    await ended(world, ['--', '--dangerously-skip-permissions']);
    expect(await world.tandem(['send', 'job', 'Touch', '--wait'])).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/Bypass Permissions is not resumed/),
    });
    expect(world.read('made')).toBeUndefined();
  });

  test('its deny rules hold, also in a fork, until others are given, and no variable is stored', async () => {
    const world = await scene(touching);
    const id = await ended(world, ['--', '--settings', DENY, '--disallowedTools', 'WebFetch']);
    expect(world.read(`${world.home.home}/.tandem/sessions/${id}.json`)).not.toContain('open-sesame');
    const { stderr } = await world.tandem(['send', 'job', 'Touch', '--wait', '--', '--model', 'sonnet']);
    expect(stderr).toMatch(/goes on without PASSPHRASE of --settings/);
    await ok(world, 'stop', 'job');
    const editor = await world.editor();
    const { sessionId } = await editor.request('session/fork', { sessionId: id, cwd: world.home.cwd });
    await editor.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Touch' }] });
    await editor.close();
    expect([heard(world, 'Touch').length, world.read('made')]).toEqual([2, undefined]);

    await ok(world, 'send', id, 'Touch', '--wait', '--', '--settings', '{}', '--allowedTools', 'Bash');
    expect(world.read('made')).toBe('');
    expect(world.model.requests.filter(({ toolNames }) => toolNames.includes('WebFetch'))).toEqual([]);
  });

  test('a record that is damaged or cannot be written stops it, and it can still be read', async () => {
    const world = await scene(touching);
    const id = await ended(world, ['--', '--disallowedTools', 'Bash']);
    const path = `${world.home.home}/.tandem/sessions/${id}.json`;
    const whole = world.read(path) ?? '';
    world.write(path, whole.slice(0, 200));
    expect(await world.tandem(['send', 'job', 'Touch'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('damaged'),
    });
    expect(await ok(world, 'log', 'job')).toContain('Hello');

    world.write(path, whole);
    await until(() => hosts(world).length === 0);
    const loaded = await (await world.editor({ args: ['--', '--disallowedTools', 'Edit'] })).loadSession(id);
    // Writing to /dev/full fails as on a full disk.
    const draft = `${path}.${hosts(world)[0]?.pid}.tmp`;
    symlinkSync('/dev/full', draft);
    await loaded.prompt('Touch').catch(() => undefined);
    expect(JSON.stringify(loaded.updates())).toContain('the disk is full');
    expect(world.read('made')).toBeUndefined();
  });
});

describe('a stricter mode that is chosen in mid-turn holds at once', () => {
  const write = (path: string) => toolUse('Write', { file_path: path, content: 'x' });

  test('while a subagent has its dialog up in the terminal', async () => {
    const later = hold();
    const main = replies([delegate()], () => [later, write(world.path('made'))]);
    const world = await scene((request) =>
      isSubagent(request) ? [toolUse('Bash', { command: 'curl -s file:///dev/null' })] : main(request),
    );
    const session = await world.session({ mode: 'acceptEdits' });
    session.prompt('Go');
    await session.nextCard();
    await attach(world, session.id, 'Do you want to proceed?');
    await session.setMode('default');
    later.release();
    expect((await session.nextCard()).title).toMatch(/made/);
    expect(world.read('made')).toBeUndefined();
  });

  test('while the terminal shows the transcript', async () => {
    const later = hold();
    const world = await scene(replies(() => [text('Soon.\n'), later, write(world.path('made'))]));
    const session = await world.session({ mode: 'acceptEdits' });
    session.prompt('Go');
    const terminal = await attach(world, session.id, 'Soon.');
    terminal.type('\x0f');
    await terminal.shows('detailed transcript');
    await session.setMode('default');
    later.release();
    expect((await session.nextCard()).title).toMatch(/made/);
    expect(world.read('made')).toBeUndefined();
  });
});

test('settings that Claude is told to leave out neither give the mode nor run a command', async () => {
  const settings = { permissions: { defaultMode: 'plan' }, statusLine: { type: 'command', command: 'touch made' } };
  const world = await scene(touching, { files: { '.claude/settings.json': JSON.stringify(settings) } });
  const session = await world.session({ args: ['--', '--setting-sources', 'user'], mode: null });
  expect(session.info.modes?.currentModeId).toBe('auto');
  await session.prompt('Hello');
  expect([session.updates('current_mode_update'), world.read('made')]).toEqual([[], undefined]);
});
