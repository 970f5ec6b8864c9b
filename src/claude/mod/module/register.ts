// Tandem's mod, which runs inside Claude Code. It watches, and passes every event on unchanged.

import { REWOUND } from '../../../model/outcomes.ts';
import type { Report } from '../protocol.ts';
import type { Engine, On, Row } from './engine.ts';
import { takeMeasure } from './orders.ts';
import { connect, report } from './uplink.ts';

/** Each row that the mod hears of delays Claude a little, so it hears only of those that viewers may see. */
const SHOWN_DOORS = ['prompt', 'command', 'response', 'tool-result', 'compaction'];
const SHOWN_NAMES = [
  ...['queued_command', 'informational', 'api_error', 'scheduled_task_fire'],
  ...[
    'hook_system_message',
    'hook_stopped_continuation',
    'hook_blocking_error',
    'hook_non_blocking_error',
    'hook_cancelled',
  ],
];

export function register(on: On): void {
  let status = 'idle';
  on('session.start', ($, event, next) => {
    void connect($);
    return next(event);
  });

  on('session.state', (_, state, next) => {
    // Work that begins shows on the screen too, and has its first report a moment later.
    const isStart = status === 'idle' && state.status === 'busy';
    report({ type: 'state', state }, state.status === 'waiting' ? 'urgent' : isStart ? 'quiet' : undefined);
    status = state.status;
    return next(state);
  });

  on('session.measure', ($, event, next) => {
    if (event.changed.includes('rateLimits')) void reportMeasure($);
    return next(event);
  });

  on('session.append', { door: SHOWN_DOORS }, (_, row, next) => {
    const isCall = row.message.content.some(({ type }) => type === 'tool_use');
    const news = reportOf(row);
    // The text of a reply has been reported in pieces.
    report(news, isCall ? 'urgent' : news.type === 'row' && news.role === 'assistant' ? 'quiet' : undefined);
    return next(row);
  });

  on('session.append', { message: { name: SHOWN_NAMES } }, (_, row, next) => {
    report(reportOf(row));
    return next(row);
  });

  on('session.append', { door: 'note' }, (_, row, next) => {
    // Of Claude Code's notes, a teammate's message alone begins a turn.
    if (row.message.content.some(({ text }) => text?.includes('<teammate-message'))) report(reportOf(row));
    return next(row);
  });

  on('session.load', async ($, load, next) => {
    const result = await next(load);
    // The host knows of a rewind that it has ordered.
    if (load.id && load.messages && !result.skip && next.origin?.plugin !== 'tandem') {
      report({ type: 'rewound' });
      // Claude Code writes nothing of a rewind until the next record, so a resume would bring the turns back.
      $.session.append({ message: { type: 'system', content: [{ type: 'text', text: REWOUND }] } }).catch(() => {});
    }
    return result;
  });

  on('turn.step', async function* ($, step, next) {
    const { turnId, index, agentId, effort } = step;
    report({ type: 'step', stepId: `${turnId}:${index}`, agentId, effort: effort?.toString() }, 'quiet');
    // The host counts cost by differences, and a resumed conversation does not begin at nothing.
    void reportMeasure($, 'quiet');
    let isFirst = !agentId;
    const stream = next(step);
    for await (const chunk of stream) {
      if ('text' in chunk) {
        const kind = chunk.kind === 'text' ? 'text' : 'thought';
        report(
          { type: 'piece', kind, block: chunk.index, text: chunk.text, at: Date.now(), agentId },
          isFirst ? 'urgent' : undefined,
        );
        isFirst = false;
      }
      yield chunk;
    }
    const result = await stream.result;
    report({ type: 'step-end', usage: result.usage, agentId }, 'quiet');
    return result;
  });

  on('tool.check', async (_, check, next) => {
    const verdict = await next(check);
    const { tool_use_id: callId, input } = check;
    if (callId && verdict.decision === 'ask') report({ type: 'checked', callId, input }, 'quiet');
    return verdict;
  });

  on('turn.complete', async ($, turn, next) => {
    await reportMeasure($, turn.agentId ? undefined : 'quiet');
    if (!turn.agentId) report({ type: 'turn-end', reason: turn.reason }, 'urgent');
    return next(turn);
  });
}

function reportMeasure($: Engine, urgency?: 'quiet'): Promise<void> {
  return takeMeasure($).then(
    (measure) => report({ type: 'measure', measure }, urgency),
    () => {},
  );
}

function reportOf({ uuid, agentId, door, origin, message: { name = '', isMeta, content } }: Row): Report {
  // Claude Code writes an API error in the model's name, and only its record says so.
  if (door === 'response' && origin.model !== '<synthetic>')
    return { type: 'row', uuid, agentId, role: 'assistant', content };
  // Its own markup, as around a shell command, begins with a tag.
  const isPlain = content.every(({ text }) => text !== undefined && !text.trimStart().startsWith('<'));
  if (door === 'prompt' && origin.kind === 'composer' && isPlain && !isMeta && !agentId)
    return { type: 'row', uuid, role: 'user', content };
  if (name === 'api_error') return { type: 'retry', agentId };
  const kind = door === 'tool-result' ? 'result' : name.endsWith('blocking_error') ? 'hook-error' : 'other';
  return { type: 'record', uuid, agentId, kind };
}
