import { expect, test } from 'vitest';
import { Screen } from '../../src/claude/screen/emulator.ts';
import { PtySize } from '../../src/claude/screen/pty-size.ts';

const SMALL = { cols: 80, rows: 5 };

test('the terminal changes its size again only once Claude has drawn for the last one', async () => {
  const screen = await Screen.open(SMALL);
  const heights: number[] = [];
  const room = new PtySize(SMALL, screen, ({ rows }) => heights.push(rows));
  const draw = () => {
    screen.write('a frame');
    return screen.flush();
  };
  const [first, second] = [
    { cols: 60, rows: 20 },
    { cols: 60, rows: 20 },
  ];
  await room.claim(first);
  await draw();
  room.release(first);
  await expect.poll(() => heights).toEqual([20, 5]);

  const claimed = room.claim(second);
  expect(heights).toEqual([20, 5]);
  await Promise.all([draw(), claimed]);
  expect(heights).toEqual([20, 5, 20]);
});
