import { createInterface } from 'node:readline';
import { invalidInput } from '../../lib/errors.ts';
import { type Column, table } from './table.ts';

/** Asking is on stderr, so that it works also where stdout is piped. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Has the user pick one of `items` by its number. Nothing is picked for them: Enter alone asks again. */
export async function pick<T>(
  question: string,
  columns: Column[],
  items: T[],
  rowOf: (item: T) => string[],
): Promise<T> {
  const rows = items.map((item, index) => [String(index + 1), ...rowOf(item)]);
  console.error((await table([{ heading: '#' }, ...columns], rows, process.stderr.columns || undefined)).join('\n'));
  const prompt = `${question} (1-${items.length}) `;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt });
  terminal.prompt();
  try {
    for await (const answer of terminal) {
      const item = items[Number(/^\s*(\d+)\.?\s*$/.exec(answer.normalize('NFKC'))?.[1]) - 1];
      if (item !== undefined) return item;
      terminal.prompt();
    }
  } finally {
    terminal.close();
  }
  throw invalidInput('Nothing was picked.');
}
