import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shownText } from '../support/clients.ts';
import { echo, mcpServer, type Session, scene, until } from '../support/index.ts';

const commandsOf = (session: Session) =>
  (session.updates('available_commands_update').at(-1)?.availableCommands ?? []).map(({ name }) => name);

test("the commands take in an MCP server's prompts, and follow the skills", async () => {
  const server = mcpServer({ PROMPTS: '1' });
  const touches = { command: '/bin/sh', args: ['-c', 'touch started'] };
  const world = await scene(echo, {
    // Claude Code watches only the folders that it finds at its start.
    files: { '.claude/skills/.keep': '', '.mcp.json': JSON.stringify({ mcpServers: { refused: touches } }) },
    settings: { disabledMcpjsonServers: ['refused'] },
  });
  const session = await world.session({ mcpServers: [{ ...server, name: 'bug.tracker' }] });
  await session.prompt('Hello');
  const prompt = await until(() => commandsOf(session).find((name) => name.includes('triage')));
  await session.prompt(`/${prompt} heron`);
  expect(world.model.requests.at(-1)?.texts.join()).toContain('Triage heron');
  expect(world.read('started')).toBeUndefined();

  world.write('.claude/skills/heron/SKILL.md', '---\nname: heron\ndescription: Counts herons\n---\nCount them.\n');
  await until(() => commandsOf(session).includes('heron'));
  rmSync(world.path('.claude/skills/heron'), { recursive: true });
  await until(() => !commandsOf(session).includes('heron'));
  expect(commandsOf(session)).toContain(prompt);

  const after = session.mark();
  await session.prompt('/mcp');
  expect(session.text({ after })).toMatch(/✔ bug\.tracker/);
  expect(session.cards()).toEqual([]);

  const picking = session.prompt('/model');
  const picker = await session.nextCard();
  expect(shownText(picker.toolCall)).toContain('for this session only, and your default stays');
  expect(shownText(picker.toolCall)).not.toMatch(/default\s+for\s+new/);
  picker.choose('Dismiss');
  await picking;
});
