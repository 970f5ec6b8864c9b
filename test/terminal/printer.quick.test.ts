import { afterEach, expect, test, vi } from 'vitest';
import type { SessionEvent } from '../../src/model/events.ts';
import { ConversationPrinter } from '../../src/terminal/chat/conversation-printer.ts';
import { permissionCard } from '../support/sample-cards.ts';

afterEach(() => void vi.useRealTimers());

const begins = (id: string): SessionEvent => ({
  type: 'tool',
  call: { ...permissionCard({}).call, id, title: id, status: 'running' },
});
const says = (parentId: string, text: string): SessionEvent => ({
  type: 'subagent-text',
  parentId,
  text,
  messageId: parentId,
});
const reply = (text: string): SessionEvent => ({ type: 'text', text, messageId: 'reply' });
const paint = (_: unknown, text: string) => text;

test('subagents that write at once take turns by the pause, and not by the word', () => {
  vi.useFakeTimers();
  let screen = '';
  const write = (text: string) => {
    screen += text;
  };
  const printer = new ConversationPrinter({ reply: write, aside: write, paint });
  for (const event of [begins('A'), begins('B'), says('A', 'one '), says('B', 'uno '), says('A', 'two\nthree')])
    printer.print(event);
  printer.print(says('B', 'dos'));
  expect(screen).toBe('  A:\n  │ one two\n  │ three');
  vi.runAllTimers();
  printer.print(reply('Done.'));
  expect(screen).toBe('  A:\n  │ one two\n  │ three\n  B:\n  │ uno dos\nDone.');
});

test("a subagent's words and calls leave a piped reply as it is", () => {
  const [stdout, stderr] = [[] as string[], [] as string[]];
  const output = { reply: (text: string) => stdout.push(text), aside: (text: string) => stderr.push(text) };
  const printer = new ConversationPrinter({ ...output, paint, isReplyApart: true });
  const call = { ...permissionCard({}).call, title: 'ls', status: 'completed', parentId: 'A' } as const;
  for (const event of [begins('A'), reply('It '), says('A', 'Mine.'), { type: 'tool', call } as const, reply('runs.')])
    printer.print(event);
  expect([stdout.join(''), stderr.join('')]).toEqual(['It runs.', '  A:\n  │ Mine.\n  ✓ ls\n']);
});
