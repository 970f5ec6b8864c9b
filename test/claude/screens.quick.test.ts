import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Frame } from '../../src/claude/screen/frame.ts';
import { observationOf } from '../../src/claude/screen/observation.ts';
import { dialogIdentity, readDialog } from '../../src/claude/screen/read-dialog.ts';
import { runs } from '../support/property-runs.ts';
import { fixturePath } from '../support/recordings.ts';

/** A recorded screen. Claude Code keeps the cursor on the last line that has its pointer. */
function recorded(story: string, name: string): Frame {
  const lines = readFileSync(fixturePath(story, `screens/${name}.txt`), 'utf8')
    .replaceAll('\u00a0', ' ')
    .split('\n')
    .map((line) => line.trimEnd());
  const y = lines.findLastIndex((line) => /^\s*❯/.test(line));
  return { lines, cursor: { x: (lines[y]?.indexOf('❯') ?? 0) + 2, y }, title: '✳ Claude Code' };
}

const IDLE = recorded('tools', 'idle');
const DIALOGS = [
  recorded('tools', 'permission'),
  recorded('tools', 'question'),
  recorded('conversation', 'rewind-list'),
  recorded('conversation', 'rewind-choice'),
];

/** Lines of real screens, and what a model could write to imitate one. */
const line = fc.oneof(
  fc.constantFrom(...[IDLE, ...DIALOGS].flatMap(({ lines }) => lines)),
  fc.constantFrom('❯', '❯ ', ' ❯ 1. Yes', '  ↓ 3 more', '─'.repeat(120), 'enter to confirm', 'constructor to go'),
  fc.string({ unit: 'grapheme', maxLength: 40 }),
);

test('the idle screen is an empty input box, with its mode', () => {
  expect(observationOf(IDLE, undefined)).toMatchObject({
    activity: 'idle',
    dialog: undefined,
    box: { isEmpty: true, isShell: false, mode: 'default' },
  });
});

const panel = (...lines: string[]) =>
  readDialog({ lines: ['─'.repeat(80), ...lines], cursor: { x: 0, y: 1 }, title: '' });

test('where Enter would save a default, a wrapped or cut footer does not hide that', () => {
  const models = ['', '❯ 1. Default', '  2. Opus'];
  const wrapped = ['', 's to use this session only · enter to', 'save · esc to cancel'];
  expect(panel('Select model', ...models)?.confirmKeys).toBe('s');
  expect(panel('Choose a model', ...models, ...wrapped)?.confirmKeys).toBe('s');
  const effort = ['Effort', '', '←/→ to adjust · s to use this session', 'only · enter to save · esc to cancel'];
  expect(panel(...effort)?.isPanel).toBe(true);
});

test('a panel that has only its tabs so far is unfinished', () => {
  expect(panel('Settings  Status  Config')?.looksUnfinished).toBe(true);
  expect(panel('Settings  Status  Config', '', 'Version: 2.1.358', 'Esc to cancel')?.looksUnfinished).toBe(false);
});

test('each recorded dialog gives its own lines, and is not taken for the input box', () => {
  const sights = DIALOGS.map((frame) => observationOf(frame, undefined));
  expect(sights.map(({ box, activity }) => [box, activity])).toEqual(Array(4).fill([undefined, 'elsewhere']));
  const [permission, question, points, choice] = sights.map(({ dialog }) => dialog);
  expect(permission).toMatchObject({ highlighted: 0, items: expect.arrayContaining(['Yes', 'No']) });
  expect(question?.items.slice(0, 2)).toEqual(['Postgres', 'SQLite']);
  expect(points).toMatchObject({ items: ['first', 'regretted', '(current)'], highlighted: 1 });
  expect(choice?.items).toContain('Restore conversation');
});

test('a box whose dialog Claude Code keeps back is not idle', () => {
  const waiting = { status: 'waiting', waitingFor: 'dialog open', version: '' } as const;
  expect(observationOf(IDLE, waiting).activity).toBe('elsewhere');
});

test('whatever the conversation shows, an idle box stays one', () => {
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40 }), (conversation) => {
      const lines = [...conversation, ...IDLE.lines.slice(IDLE.cursor.y - 1)];
      const observation = observationOf({ ...IDLE, lines, cursor: { x: 2, y: conversation.length + 1 } }, undefined);
      expect(observation).toMatchObject({
        activity: 'idle',
        dialog: undefined,
        box: { isEmpty: true, mode: 'default' },
      });
    }),
    { seed: 11, numRuns: runs(2000) },
  );
});

test('whatever the conversation shows above a dialog, its choices stay the same', () => {
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40 }), fc.constantFrom(...DIALOGS), (conversation, frame) => {
      const cursor = { ...frame.cursor, y: frame.cursor.y + conversation.length };
      const observation = observationOf({ ...frame, lines: [...conversation, ...frame.lines], cursor }, undefined);
      expect([observation.box, observation.dialog]).toEqual([undefined, readDialog(frame)]);
    }),
    { seed: 11, numRuns: runs(2000) },
  );
});

test('any screen is read without an error, and a highlighted line is always one of the list', () => {
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), fc.nat(130), fc.nat(32), (lines, x, y) => {
      const { box, dialog } = observationOf({ lines, cursor: { x, y }, title: '' }, undefined);
      expect(box && dialog).toBeUndefined();
      if (dialog?.items.length) expect(dialog.items[dialog.highlighted]).toBeTypeOf('string');
    }),
    { seed: 11, numRuns: runs(20_000) },
  );
});

test('two permissions with the same choices are two dialogs, and one that is wrapped anew is the same', () => {
  const identityOf = (...command: string[]) => {
    const question = [' Do you want to proceed?', ' ❯ 1. Yes', '   2. No', '', ' Esc to cancel'];
    const lines = ['─'.repeat(40), ' Bash command', '', ...command, '', ...question];
    const dialog = readDialog({ lines, cursor: { x: 1, y: lines.indexOf(' ❯ 1. Yes') }, title: '' });
    return dialog && dialogIdentity(dialog);
  };
  expect(identityOf('   rm -r build')).not.toBe(identityOf('   rm -r src'));
  expect(identityOf('   rm -r build')).toBe(identityOf('   rm -r', '   build'));
});
