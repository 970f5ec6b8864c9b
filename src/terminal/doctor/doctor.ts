import type { Lifetime } from '../../lib/lifetime.ts';
import { printable, printableJson } from '../../lib/text.ts';
import { untilInterrupted } from '../tty/exit.ts';
import { painterFor } from '../tty/style.ts';
import {
  checkClaude,
  checkKeybindings,
  checkLogin,
  checkNode,
  checkPty,
  checkSettings,
  checkStateFolder,
  type Finding,
} from './checks.ts';

export interface DoctorOptions {
  json: boolean;
  claudePath?: string;
  /** Tries each thing that Tandem assumes of Claude Code, up to the first that does not hold. */
  questionRound(claudePath: string, lifetime: Lifetime): AsyncIterable<Finding>;
}

const MARKS = { ok: ['green', '✓'], warning: ['yellow', '!'], failed: ['red', '✗'] } as const;
const NAME_WIDTH = 12;

/** `tandem doctor`. Gives the exit code: 1 if a check failed. */
export function doctor(options: DoctorOptions): Promise<number> {
  return untilInterrupted(async (lifetime) => {
    const checks: Finding[] = [];
    for await (const finding of examine(options, lifetime)) {
      if (lifetime.ended) return 1;
      checks.push(finding);
      if (!options.json) print(finding);
    }
    const failed = checks.filter(({ status }) => status === 'failed').map(({ name }) => name);
    const ok = failed.length === 0;
    if (options.json) process.stdout.write(`${printableJson({ ok, checks }, 2)}\n`);
    else process.stdout.write(ok ? '\nTandem works here.\n' : `\nFailed: ${failed.join(', ')}.\n`);
    return ok ? 0 : 1;
  });
}

async function* examine({ claudePath, questionRound }: DoctorOptions, lifetime: Lifetime): AsyncIterable<Finding> {
  yield checkNode();
  const pty = await checkPty();
  yield pty;
  yield checkStateFolder();
  const { findings, path } = await checkClaude(claudePath);
  yield* findings;
  if (path) yield await checkLogin(path);
  yield checkSettings();
  yield checkKeybindings();
  if (path && pty.status === 'ok') yield* questionRound(path, lifetime);
}

function print({ name, status, detail }: Finding): void {
  const [colour, mark] = MARKS[status];
  const text = printable(detail).replaceAll('\n', `\n${' '.repeat(NAME_WIDTH + 3)}`);
  process.stdout.write(`${painterFor(process.stdout)(colour, mark)} ${name.padEnd(NAME_WIDTH)} ${text}\n`);
}
