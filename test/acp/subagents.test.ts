import type { SessionNotification } from '@agentclientprotocol/sdk';
import { expect, test } from 'vitest';
import { type Editor, hold, scene, text, toolUse, until } from '../support/index.ts';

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

test('one background command or subagent can be stopped, and the other goes on', async () => {
  const command = toolUse('Bash', { command: 'sleep 600', run_in_background: true });
  const launch = toolUse('Agent', { description: 'Count', prompt: 'Count for ever', subagent_type: 'general-purpose' });
  const world = await scene(({ firstPrompt, prompt }) => {
    if (firstPrompt.includes('Count for ever')) return [hold()];
    return prompt === 'Go' ? [command, launch] : [text('Noted.')];
  });
  const session = await world.session({ capabilities: { subagents: {} }, onCard: (card) => card.choose('allow_once') });
  const background = () => {
    const { _meta } = session.updates('session_info_update').findLast(({ _meta }) => _meta) ?? {};
    return ((_meta?.tandem as { background?: { kind: string }[] } | undefined)?.background ?? []).map(
      ({ kind }) => kind,
    );
  };
  session.prompt('Go');
  const child = await until(() => session.updates('subagent_update').find(({ capabilities }) => capabilities?.cancel));
  await until(() => background().length === 2);

  session.editor.notify('session/cancel', { sessionId: child.sessionId });
  await until(() => session.updates('subagent_update').some(({ state }) => state?.state === 'idle'));
  await until(() => background().join() === 'command');
  const stop = () => session.request('_session/async_task/stop', { asyncTaskId: command.id });
  expect(await stop()).toEqual({ stopped: true });
  await until(() => background().length === 0 && !world.processes().some((each) => each.command.startsWith('sleep')));
  expect(await stop()).toEqual({ stopped: false });
});
