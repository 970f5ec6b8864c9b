import { pathToFileURL } from 'node:url';
import type { ContentBlock, NewSessionResponse } from '@agentclientprotocol/sdk';
import { describe, expect, test } from 'vitest';
import { allow, PROFILES } from './support/clients.ts';
import { CLAUDES, mcpConfig, mcpServer, replies, scene, text, toolUse, until } from './support/index.ts';
import { remoteMcpServer } from './support/mcp-http.ts';
import { Session } from './support/session.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

describe.each(CLAUDES)('on $version', ({ path: claude }) => {
  const env = { ENABLE_TOOL_SEARCH: 'false' };

  test('the first prompt waits for a slow MCP server, and one that fails is named', async () => {
    const world = await scene(replies([text('Ready.')], [text('Still ready.')]), { claude, env });
    const broken = { name: 'not there', command: world.path('missing'), args: [], env: [] };
    const session = await world.session({ mcpServers: [mcpServer({ START_MS: '2000' }), broken] });
    await session.prompt('Go');
    await session.prompt('Again');

    expect(world.model.requests[0]?.toolNames).toContain('mcp__test__echo');
    expect(world.model.requests[0]?.texts.join()).not.toContain('<command-name>');
    expect(session.text()).toMatch(/^The MCP server "not there" has not connected[^\n]*\n\nReady\.Still ready\.$/);
  });

  test('an MCP server that the settings rule out is named, and the prompt goes on', async () => {
    const settings = { deniedMcpServers: [{ serverName: 'test' }] };
    const world = await scene(replies([text('Ready.')]), { claude, env, settings });
    const session = await world.session({ mcpServers: [mcpServer()] });
    await session.prompt('Go');

    expect(session.text()).toMatch(/^The MCP server "test" was not loaded[^\n]*\n\nReady\.$/);
    expect(session.updates('user_message_chunk')).toEqual([]);
  });
});

test('a prompt that waits for an MCP server can be cancelled, and the next one gets through', async () => {
  const world = await scene(replies([text('Ready.')]), { env: { ENABLE_TOOL_SEARCH: 'false' } });
  const session = await world.session({ mcpServers: [mcpServer({ START_MS: '3000' })] });
  const turn = session.prompt('Never mind');
  const terminal = world.terminal(['attach']);
  await until(() => terminal.screen().includes('… test'));
  session.cancel();

  expect(await turn).toEqual({ stopReason: 'cancelled' });
  await session.prompt('Go');
  expect(world.model.requests.map(({ prompt, toolNames }) => [prompt, toolNames.includes('mcp__test__echo')])).toEqual([
    ['Go', true],
  ]);
});

describe.each(PROFILES)('in a %s client', (profile) => {
  test("MCP servers work over stdio, HTTP and SSE beside the user's own, with no secret in sight", async () => {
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
