import { expect, test } from 'vitest';
import { readDialog } from '../../src/claude/screen/read-dialog.ts';
import { isOffer } from '../../src/claude/screen/waiting.ts';

function isOfferOn(lines: string[]) {
  const cursor = { x: 2, y: lines.findIndex((line) => line.includes('❯')) };
  const dialog = readDialog({ lines, cursor, title: '' });
  return dialog && isOffer(dialog);
}

test('an offer is known by its choice where a terminal of 40×12 has cut its title off', () => {
  const offer = [
    '  assesses as lower-risk, and blocks',
    '  the rest.',
    '',
    '  ❯ Yes, set auto mode as my default',
    '    permission mode',
    '    No, keep manual mode',
    ' ↑ 6 more lines',
    '  enter to confirm · esc to decline',
  ];
  expect(isOfferOn(offer)).toBe(true);
});

test("a command that has an offer's words is no offer", () => {
  const permission = [
    ' Bash command',
    '   Yes, set auto mode as my default',
    '',
    ' ❯ 1. Yes',
    '   2. No',
    '',
    ' esc to cancel',
  ];
  expect(isOfferOn(permission)).toBe(false);
});
