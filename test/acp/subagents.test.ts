import type { SessionNotification } from '@agentclientprotocol/sdk';
import { expect, test } from 'vitest';
import { type Editor, scene, text, toolUse, until } from '../support/index.ts';

function updatesIn(editor: Editor, sessionId: string) {
  const sent = editor.frames.filter(
    ({ method, params }) => method === 'session/update' && params?.sessionId === sessionId,
  );
  return sent.map(({ params }) => (params as SessionNotification).update);
}

test('a client that knows of subagents gets a session for each, live and in a load', async () => {
  const launch = toolUse('Agent', {
    description: 'Count',
    prompt: 'Count the herons',
    subagent_type: 'general-purpose',
  });
  const world = await scene(({ firstPrompt, prompt, results }) => {
    if (firstPrompt.includes('Count the herons'))
      return results.length > 0 ? [text('Seven herons.')] : [toolUse('Bash', { command: 'touch counted' })];
    return prompt === 'Go' ? [launch] : [text('Noted.')];
  });
  const capabilities = { subagents: {} };
  const session = await world.session({ capabilities });
  const { editor } = session;
  const turn = session.prompt('Go');
  const card = await until(() => editor.cards[0]);
  const [announced] = session.updates('subagent_update', { before: card });
  expect(announced).toMatchObject({ title: 'Count', sessionId: card.params.sessionId });
  const child = announced?.sessionId ?? '';
  card.choose('allow_once');
  await turn;
  const states = () => session.updates('subagent_update').flatMap(({ state }) => state?.state ?? []);
  await until(() => JSON.stringify(updatesIn(editor, child)).includes('Seven herons.') && states().includes('idle'));
  expect(states()).toEqual(['running', 'requires_action', 'running', 'idle']);
  await session.close();

  const loaded = await (await world.editor({ capabilities })).loadSession(session.id);
  for (const view of [session, loaded]) {
    expect(view.toolCalls()).toMatchObject([
      { title: 'Count', content: expect.arrayContaining([{ type: 'session', sessionId: child }]) },
    ]);
    const inChild = updatesIn(view.editor, child);
    expect(inChild[0]).toMatchObject({ senderSessionId: session.id, content: [{ text: 'Count the herons' }] });
    expect(inChild).toContainEqual(expect.objectContaining({ sessionUpdate: 'tool_call', title: 'touch counted' }));
    expect(JSON.stringify(inChild)).toContain('Seven herons.');
    expect(view.updates('subagent_update').findLast(({ state }) => state)?.state).toEqual({
      state: 'idle',
      stopReason: 'end_turn',
    });
  }
});
