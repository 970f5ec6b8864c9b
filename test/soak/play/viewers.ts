import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Scene, Session } from '../../support/index.ts';
import type { Item } from '../record.ts';
import { LABEL, MODELS_TEXT } from '../words.ts';

/** One line of `tandem log --json`. */
export interface LogEvent {
  type: string;
  text?: string;
  id?: string;
  state?: string;
  cardId?: string;
  outcome?: unknown;
}

/** What an editor draws of a part of its stream. */
export function editorItems(session: Session, span?: Parameters<Session['text']>[0]) {
  const items = session.updates(undefined, span).flatMap(drawn);
  // In an editor with buttons, a question's card stands for its call.
  return items.map((item) => {
    const text = item.text.replace(/-questions$/, '');
    return item.type === 'call' && !items.some((other) => other.text === text) ? { ...item, text } : item;
  });
}

export function logItems(events: LogEvent[]): Item[] {
  const calls = new Set<string>();
  return events.flatMap((event): Item[] => {
    const { type, text = '', id = '', state } = event;
    if (type === 'text') return written(text);
    if (type === 'user' || type === 'thought' || type === 'notice') return [{ type, text }];
    if (type === 'message' && (state === 'returned' || state === 'unknown'))
      return [{ type: state === 'returned' ? state : 'notice', text: JSON.stringify(event) }];
    if (type !== 'tool' || calls.has(id)) return [];
    calls.add(id);
    return [{ type: 'call', text: id }];
  });
}

/** `tandem log --follow --json`, as a script would read it. It ends with its session. */
export function followLog(world: Scene, [file = '', ...args]: string[], sessionId: string) {
  const { cwd, env } = world.home;
  const child = spawn(file, [...args, 'log', sessionId, '--follow', '--json'], { cwd, env, stdio: 'pipe' });
  const follower = { events: [] as (LogEvent & { at: number })[], hasEnded: false };
  createInterface({ input: child.stdout })
    .on('line', (line) => follower.events.push({ ...JSON.parse(line), at: performance.now() }))
    .on('close', () => Object.assign(follower, { hasEnded: true }));
  return follower;
}

function drawn(update: SessionUpdate): Item[] {
  const text = 'content' in update && update.content && 'text' in update.content ? update.content.text : '';
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      return written(text);
    case 'user_message_chunk':
      return [{ type: 'user', text }];
    case 'agent_thought_chunk':
      return [{ type: 'thought', text }];
    case 'tool_call':
      return [
        update.toolCallId.startsWith('notice-')
          ? { type: 'notice', text: update.title }
          : { type: 'call', text: update.toolCallId },
      ];
    case 'notice':
      return [{ type: 'notice', text: `${update.title} ${update.description ?? ''}` }];
    default:
      return [];
  }
}

/** An editor without notices gets Tandem's words as the agent's, in paragraphs of their own. */
function written(text: string): Item[] {
  if (MODELS_TEXT.test(text)) return [{ type: 'text', text }];
  const paragraphs = text.split('\n\n').filter(Boolean);
  return paragraphs.map((text) => ({ type: text.search(LABEL) === 0 ? 'text' : 'notice', text }));
}
