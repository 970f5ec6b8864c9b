import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROFILES } from '../support/clients.ts';
import { KEYS, scene, TANDEM, until } from '../support/index.ts';

const UNKNOWN_ID = '00000000-0000-4000-8000-000000000000';
const line = (frame: object) => `${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`;

test.each([
  [{ protocolVersion: 1 }, 'result'],
  [{ protocolVersion: 1, clientCapabilities: 'odd', clientInfo: 7 }, 'result'],
  [{ protocolVersion: 'one' }, 'error'],
  [{ protocolVersion: -1 }, 'error'],
])('initialize with %j as the first line gets one %s', async (params, kind) => {
  const world = await scene();
  const input = line({ id: 0, method: 'initialize', params }) + line({ id: 1, method: 'session/list', params: {} });
  const { stdout } = await world.tandem(['acp'], { input });
  const frames = stdout
    .trim()
    .split('\n')
    .map((frame) => JSON.parse(frame));
  expect(frames.filter(({ id }) => id === 0)).toEqual([{ jsonrpc: '2.0', id: 0, [kind]: expect.any(Object) }]);
});

test('the bare command answers what was piped to it, refuses work before initialize, and exits', async () => {
  const world = await scene();
  const input =
    line({ id: 1, method: 'session/list', params: {} }) +
    line({ id: 2, method: 'initialize', params: { protocolVersion: 99 } });
  const { code, stdout } = await world.tandem([], { input });

  const [early, greeting] = stdout
    .trim()
    .split('\n')
    .map((text) => JSON.parse(text));
  expect(early).toMatchObject({ id: 1, error: { code: -32600 } });
  expect(greeting).toMatchObject({ id: 2, result: { protocolVersion: 1, agentInfo: { title: 'Tandem' } } });
  expect(code).toBe(0);
});

test('each malformed line gets its error, and the agent lives', async () => {
  const editor = await (await scene()).editor();
  const before = editor.frames.length;
  editor.child.stdin.write('{not json\n[]\n42\n{"jsonrpc":"2.0","method":7}\n\n');
  editor.child.stdin.write(Buffer.from([0xff, 0xfe, 0x0a]));
  editor.notify('session/cancel', { sessionId: UNKNOWN_ID });
  editor.notify('session/cancel', {});
  editor.notify('no/such/notification', {});

  expect(await editor.request('session/list')).toEqual({ sessions: [] });
  const codes = editor.frames.slice(before, -1).map(({ error }) => error?.code);
  expect(codes.sort()).toEqual([-32600, -32600, -32600, -32700, -32700]);
});

test('bad parameters and unknown ids get the right error, and start nothing', async () => {
  const world = await scene(undefined, { files: { 'a-file': '' } });
  const editor = await world.editor();
  const setup = { cwd: world.home.cwd, mcpServers: [] };
  const image = { type: 'image', mimeType: 'image/png', data: '' };
  const cases: [method: string, params: Record<string, unknown>, code: number, message: RegExp][] = [
    ['no/such/method', {}, -32601, /no\/such\/method/],
    ['session/new', {}, -32602, /Invalid params/],
    ['session/new', { ...setup, cwd: 'relative' }, -32602, /cwd must be an absolute path/],
    ['session/new', { ...setup, cwd: world.path('a-file') }, -32602, /must be a folder that exists/],
    ['session/new', { ...setup, additionalDirectories: ['..'] }, -32602, /additionalDirectories must be/],
    ['session/new', { ...setup, systemPrompt: { mode: 'whisper', content: [] } }, -32602, /"whisper"/],
    ['session/new', { ...setup, systemPrompt: { mode: 'append', content: [image] } }, -32602, /only text/],
    ['session/new', { ...setup, mcpServers: [{ type: 'acp', name: 'x', serverId: 'y' }] }, -32602, /stdio, HTTP/],
    ['session/new', { ...setup, _meta: { claudeCode: { options: { model: 4 } } } }, -32602, /options\.model.*string/],
    ['session/list', { cwd: 'relative' }, -32602, /absolute/],
    ['session/list', { cursor: 'made up' }, -32602, /cursor/],
    ['session/set_model', { sessionId: UNKNOWN_ID }, -32602, /modelId/],
    ['_session/steering', { sessionId: UNKNOWN_ID, prompt: [{ type: 'text' }] }, -32602, /prompt\.0\.text/],
    ['authenticate', { methodId: 'claude-ai-login' }, -32602, /claude auth login/],
    ['session/prompt', { sessionId: UNKNOWN_ID, prompt: [] }, -32002, /not open/],
    ['session/set_mode', { sessionId: UNKNOWN_ID, modeId: 'plan' }, -32002, /not open/],
    ['session/load', { ...setup, sessionId: UNKNOWN_ID }, -32002, /no session/],
    ['session/resume', { ...setup, sessionId: '../../etc' }, -32002, /no session/],
    ['session/fork', { ...setup, sessionId: UNKNOWN_ID }, -32002, /no conversation/],
  ];
  for (const [method, params, code, message] of cases) {
    await expect(editor.request(method, params), `${method} ${message}`).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  }
  for (const sessionId of [UNKNOWN_ID, '../../etc']) {
    expect(await editor.request('session/close', { sessionId })).toEqual({});
    expect(await editor.request('session/delete', { sessionId })).toEqual({});
  }
  // What was started ahead of a session goes by itself.
  await until(() => world.processes().every(({ pid }) => pid === editor.child.pid));
});

describe('signing in', () => {
  test.each(PROFILES)('is offered to a %s client only if it has a terminal for it', async (profile) => {
    const { agent } = await (await scene()).editor({ profile });
    const offered = profile === 'zed' ? [{ type: 'terminal' }, { type: 'terminal' }] : [];
    expect(agent.authMethods).toMatchObject(offered);
  });

  test.each([
    { configured: [], method: 0, site: 'claude.ai/oauth' },
    { configured: ['acp', '--keep-alive', '--', '--model', 'sonnet'], method: 1, site: 'platform.claude.com/oauth' },
  ])("is Claude Code's own flow after the command $configured", async ({ configured, method, site }) => {
    const world = await scene(undefined, { env: { ANTHROPIC_API_KEY: undefined, BROWSER: 'true' } });
    const { agent } = await world.editor({ profile: 'zed' });
    const { args } = (agent.authMethods ?? [])[method] as { args: string[] };

    const terminal = world.terminal([...configured, ...args], { cols: 1000 });
    await terminal.shows(site);
    terminal.type(KEYS.ctrlC);
    expect((await terminal.exited).exitCode).not.toBe(0);
  });

  test('gives an older client the whole command', async () => {
    const world = await scene();
    const { agent } = await world.editor({ capabilities: { _meta: { 'terminal-auth': true } } });
    expect(agent.authMethods?.[0]?._meta?.['terminal-auth']).toMatchObject({
      command: process.execPath,
      args: [TANDEM, 'acp', '--login=claudeai'],
    });
  });

  test('logout has Claude Code drop its credentials, and says so if it cannot', async () => {
    const world = await scene();
    const credentials = join(world.home.configDir, '.credentials.json');
    writeFileSync(credentials, JSON.stringify({ claudeAiOauth: { accessToken: 'made-up', scopes: [] } }));

    const broken = await world.editor({ env: { CLAUDE_CODE_EXECUTABLE: '/usr/bin/false' } });
    await expect(broken.request('logout')).rejects.toThrow(/Could not sign out.*claude auth logout/);
    expect(existsSync(credentials)).toBe(true);

    expect(await (await world.editor()).request('logout')).toEqual({});
    expect(existsSync(credentials)).toBe(false);
  });
});
