import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import type { ContentBlock, McpServer, NewSessionResponse } from '@agentclientprotocol/sdk';
import { describe, expect, test } from 'vitest';
import { allow, PROFILES } from '../support/clients.ts';
import {
  CLAUDES,
  mcpConfig,
  mcpServer,
  pong,
  replies,
  type Scene,
  scene,
  text,
  toolUse,
  until,
} from '../support/index.ts';
import { remoteMcpServer } from '../support/mcp-http.ts';
import { Session } from '../support/session.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const ALL_TOOLS_AT_ONCE = { ENABLE_TOOL_SEARCH: 'false' };
const hadEcho = (world: Scene) =>
  world.model.requests.map(({ prompt, toolNames }) => [prompt, toolNames.includes('mcp__test__echo')]);

test.each(CLAUDES)(
  'on $version, a prompt waits for a slow MCP server, and those that fail are named',
  async ({ path }) => {
    const world = await scene(pong, { claude: path, env: ALL_TOOLS_AT_ONCE });
    const broken: McpServer[] = [
      { name: 'not there', command: world.path('missing'), args: [], env: [] },
      { name: 'no address', type: 'http', url: 'not a url', headers: [] },
      { ...mcpServer({ LIST_ERROR: 'No tools today' }), name: 'no tools' },
    ];
    const session = await world.session({ mcpServers: [mcpServer({ START_MS: '1000', LIST_MS: '4000' }), ...broken] });
    await session.prompt('Go');
    await session.prompt('Again');

    expect(hadEcho(world)).toEqual([
      ['Go', true],
      ['Again', true],
    ]);
    expect(session.text().match(/The MCP server .*/g)).toEqual(
      broken.map(({ name }) => expect.stringContaining(`"${name}" has not connected`)),
    );
    expect(session.text()).toMatch(/\n\npongpong$/);
  },
);

test('an MCP server is waited for in a worktree that Claude makes', async () => {
  const world = await scene(pong, { env: ALL_TOOLS_AT_ONCE });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: world.home.cwd, env: world.home.env });
  git('init', '--quiet');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '--message', 'Begin');
  const session = await world.session({ args: ['--', '--worktree', 'side'], mcpServers: [mcpServer()] });
  await session.prompt('Go');
  expect(hadEcho(world)).toEqual([['Go', true]]);
  expect(session.text()).not.toContain('The MCP server');
});

test('an MCP server that the settings rule out is named, and does not stop the prompt', async () => {
  const world = await scene(pong, { env: ALL_TOOLS_AT_ONCE, settings: { deniedMcpServers: [{ serverName: 'test' }] } });
  const session = await world.session({ mcpServers: [mcpServer()] });
  await session.prompt('Go');
  expect(hadEcho(world)).toEqual([['Go', false]]);
  expect(session.text()).toContain('The MCP server "test" shows no sign of starting');
});

test("a long wait for an MCP server is explained, and a cancel or Claude's death ends it", async () => {
  const world = await scene(pong);
  const session = await world.session({ mcpServers: [mcpServer({ START_MS: '60000' })] });
  const cancelled = session.prompt('Never mind');
  await until(() => session.text().includes('Waiting for MCP servers: "test".'));
  session.cancel();
  expect(await cancelled).toEqual({ stopReason: 'cancelled' });

  const after = session.mark();
  const doomed = session.prompt('Go');
  await until(() => session.text({ after }).includes('Waiting for MCP servers'));
  process.kill((await until(() => world.claudes()[0])).pid, 'SIGKILL');
  await expect(doomed).rejects.toThrow('ended by signal 9');
  expect(world.model.requests).toEqual([]);
});

describe.each(PROFILES)('in a %s client', (profile) => {
  test("MCP servers work over stdio, HTTP and SSE beside the user's own, with no secret in observation", async () => {
    const calls = [
      toolUse('mcp__editor__env', { name: 'TOKEN' }),
      toolUse('mcp__http__whoami', {}),
      toolUse('mcp__sse__whoami', {}),
      toolUse('mcp__test__echo', { text: 'my own' }),
    ];
    const world = await scene(replies(calls), {
      files: { '.mcp.json': mcpConfig() },
      settings: { enableAllProjectMcpServers: true },
      env: { ENABLE_TOOL_SEARCH: 'false' },
    });
    const mcpServers = [
      { ...mcpServer({ TOKEN: 'secret-1' }), name: 'editor' },
      await remoteMcpServer('http', 'secret-2'),
      await remoteMcpServer('sse', 'secret-3'),
    ];
    const session = await world.session({ profile, mcpServers, onCard: allow });
    await session.prompt('Who am I?');

    const results = calls.map(({ id }) => world.model.requests[1]?.results.find(({ toolUseId }) => toolUseId === id));
    expect(results.map((result) => result?.text.split('\n')[0])).toEqual([
      'secret-1',
      'You are secret-2',
      'You are secret-3',
      'my own',
    ]);
    expect(JSON.stringify(world.processes())).not.toContain('secret-');
    expect(world.read('../home/.tandem/logs/acp.log') ?? '').not.toContain('secret-');
  });

  test('the system prompt, further folders, images, buffers and links reach Claude, and only once', async () => {
    const files = { '../shared/notes.txt': 'shared notes', 'my notes.ts': 'one\ntwo\nthree\nfour\n' };
    const world = await scene(
      replies(() => [toolUse('Read', { file_path: world.path('../shared/notes.txt') })], [text('Read it.')]),
      { files },
    );
    // Claude Code asks whether to trust a further folder.
    const editor = await world.editor({ profile, onCard: (card) => card.choose(/^yes/i) });
    const instructions = 'Answer as a heron would.';
    const additions =
      profile === 'zed'
        ? {
            additionalDirectories: [world.path('../shared')],
            systemPrompt: { mode: 'append', content: [{ type: 'text', text: instructions }] },
          }
        : { _meta: { additionalRoots: [world.path('../shared')], systemPrompt: { append: instructions } } };
    const created = await editor.request<NewSessionResponse>('session/new', {
      cwd: world.home.cwd,
      mcpServers: [],
      ...additions,
    });
    const session = new Session(editor, created.sessionId, created);
    await session.setMode('default');

    const image: ContentBlock = { type: 'image', mimeType: 'image/png', data: PIXEL };
    await session.prompt([
      { type: 'text', text: 'Compare these' },
      image,
      image,
      { type: 'resource', resource: { uri: 'untitled:buffer-1', text: 'const unsaved = 42;' } },
      { type: 'resource_link', name: 'my notes.ts', uri: `${pathToFileURL(world.path('my notes.ts'))}#L2:3` },
    ]);
    const [first] = world.model.requests;
    expect(first?.system).toContain(instructions);
    expect(first?.system).toContain('Claude Code');
    expect(first?.blocks.filter(({ type }) => type === 'image')).toHaveLength(2);
    expect(first?.prompt).toContain('Compare these');
    expect(JSON.stringify(first?.blocks)).toMatch(/const unsaved = 42;/);
    expect(JSON.stringify(first?.blocks)).toMatch(/my notes\.ts/);
    expect(world.lastResult()?.text).toContain('shared notes');
    expect(session.cards().filter(({ toolCall }) => toolCall?.kind === 'read')).toEqual([]);

    const audio: ContentBlock = { type: 'audio', mimeType: 'audio/wav', data: '' };
    await expect(session.prompt([image, audio])).rejects.toMatchObject({ code: -32602 });
    await session.prompt('Next');
    const next = world.model.requests.at(-1);
    expect(next?.prompt).toBe('Next');
    expect(JSON.stringify(next?.blocks)).not.toMatch(/"image"|unsaved/);
  });
});

test("the official adapter's options set the system prompt, the tools and the environment", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'printenv BIRD > bird' })]));
  const options = { allowedTools: ['Bash'], disallowedTools: ['Write'], env: { BIRD: 'heron' } };
  const session = await world.session({ _meta: { systemPrompt: 'Only this.', claudeCode: { options } } });
  await session.prompt('Go');

  const [first] = world.model.requests;
  expect(first?.system).toContain('Only this.');
  expect(first?.system.length).toBeLessThan(1000);
  expect(first?.toolNames).not.toContain('Write');
  expect(world.read('bird')).toBe('heron\n');
});
