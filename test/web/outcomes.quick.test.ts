import { afterEach, expect, test, vi } from 'vitest';
import { keepOutcomes } from '../../src/host/server/keep-outcomes.ts';
import type { SessionEvent } from '../../src/model/events.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { OpenCards } from '../../src/session/state/open-cards.ts';
import { readOutcomes } from '../../src/store/outcomes.ts';
import { Timeline } from '../../src/web/page/remote/timeline.ts';
import { HistoryTail } from '../../src/web/server/sessions/history-tail.ts';
import { permissionCard } from '../support/sample-cards.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

afterEach(() => void vi.unstubAllEnvs());

test('the warning that a reply never reached Claude is there once after a reload, in its turn or later', () => {
  vi.stubEnv('TANDEM_HOME', temporaryFolder());
  const eventLog = new EventLog();
  keepOutcomes('session', eventLog);
  const logged: SessionEvent[] = [];
  eventLog.added.on((event) => logged.push(event));
  const card = permissionCard({});
  const cards = new OpenCards(eventLog);
  cards.raise(card);
  cards.withdraw(card.id, 'Chose "Yes".');
  cards.retract(card.id, 'Claude did not get it.');

  const noticesAfterReload = (notYetInTranscript: SessionEvent[]) => {
    const history = new HistoryTail(readOutcomes('session'));
    if ('call' in card) history.add({ type: 'tool', call: card.call });
    for (const event of notYetInTranscript) history.add(event);
    const timeline = new Timeline();
    for (const event of history.parts().flat()) timeline.add(event);
    return timeline.entries.flatMap((entry) => (entry.type === 'notice' ? `${entry.level}: ${entry.text}` : []));
  };
  const expected = ['info: Chose "Yes".', 'warning: Claude did not get it.'];
  expect(noticesAfterReload([])).toEqual(expected);
  expect(noticesAfterReload(logged)).toEqual(expected);
});

test("a dialog's outcome is there after a reload, beside the message that it came with", () => {
  vi.stubEnv('TANDEM_HOME', temporaryFolder());
  const eventLog = new EventLog();
  keepOutcomes('session', eventLog);
  const cards = new OpenCards(eventLog);
  const answerDialog = (id: string, outcome: string) => {
    cards.raise({ kind: 'dialog', id, title: id, text: id, explanation: '', options: [] });
    cards.withdraw(id, outcome);
  };
  const again = { type: 'user', text: 'again' } as const;
  const call = { type: 'tool', call: permissionCard({}).call } as const;
  answerDialog('trust', 'Trusted.');
  for (const event of [again, call, again]) eventLog.add(event);
  answerDialog('limit', 'Waits for the reset.');

  const history = new HistoryTail(readOutcomes('session'));
  for (const event of [again, call, again, again]) history.add(event);
  const shown = history
    .parts()
    .flatMap((part) => part.map((event) => ('outcome' in event ? event.outcome : event.type)));
  expect(shown).toEqual(['user', 'Trusted.', 'tool', 'user', 'Waits for the reset.', 'user']);
});
