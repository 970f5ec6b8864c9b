import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { invalidInput } from '../lib/errors.ts';
import { quoted } from '../lib/text.ts';
import type { QuestionPolicy, SessionOptions } from '../model/session.ts';
import type { TargetOptions } from '../terminal/sessions/session-target.ts';

/** A timer overflows after 24 days. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const SESSION = [
  '[session]',
  "its name, its id, or the id's first characters; needless where only one fits",
] as const;

interface SessionFlags {
  keepAlive?: boolean;
  trust?: boolean;
  questions: QuestionPolicy;
  notify?: string;
  claude?: string;
}

export function claudeOption(): Option {
  return new Option('--claude <path>', 'the Claude Code to run').env('CLAUDE_CODE_EXECUTABLE');
}

export function notifyOption(): Option {
  return new Option('--notify <command>', 'run this when Claude waits for you').env('TANDEM_NOTIFY');
}

/** Declares the flags of a command that starts sessions. */
export function withSessionOptions(command: Command): Command {
  return command
    .option('--keep-alive', 'let the session go on after its last viewer has left (env: TANDEM_KEEP_ALIVE=1)')
    .option('--trust', "answer Claude Code's folder trust dialog with yes")
    .addOption(
      new Option('--questions <how>', "how Claude's questions are asked")
        .choices(['auto', 'card', 'text'])
        .default('auto')
        .env('TANDEM_QUESTIONS'),
    )
    .addOption(notifyOption())
    .addOption(claudeOption())
    .allowExcessArguments()
    .showHelpAfterError('Arguments for Claude go after "--". --help lists those of this command.');
}

/** The session's options, with all after `--` for Claude itself, and the command's own operands. */
export function readSessionOptions(command: Command): { options: SessionOptions; operands: string[] } {
  const { keepAlive = isKeptAliveByDefault(), trust = false, questions, notify, claude } = command.opts<SessionFlags>();
  const dashes = process.argv.indexOf('--');
  const claudeArgs = dashes === -1 ? [] : process.argv.slice(dashes + 1);
  // The host runs in another folder, so a relative path is settled here.
  const claudePath = claude?.includes('/') ? resolve(claude) : claude || undefined;
  return {
    options: { keepAlive, trust, questions, notify: notify || undefined, claudePath, claudeArgs },
    operands: command.args.slice(0, command.args.length - claudeArgs.length),
  };
}

/** Declares the flags of a command that starts a session or goes on with one. */
export function withTargetOptions(command: Command): Command {
  return withSessionOptions(command)
    .option('--session <session>', 'go on with this session, live or ended')
    .option('--name <name>', 'name the session')
    .option('--worktree', 'work in a new git worktree');
}

export function readTargetOptions(command: Command): { options: TargetOptions; operands: string[] } {
  const { options, operands } = readSessionOptions(command);
  const { session, name, worktree } = command.opts<Partial<TargetOptions>>();
  const typed = command.options.flatMap((option) =>
    command.getOptionValueSource(option.attributeName()) === 'cli' ? (option.long ?? []) : [],
  );
  return { options: { ...options, session, name, worktree, typed }, operands };
}

function isKeptAliveByDefault(): boolean {
  const value = process.env.TANDEM_KEEP_ALIVE?.trim() ?? '';
  if (/^(|0|false|no|off)$/i.test(value)) return false;
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  throw invalidInput(`TANDEM_KEEP_ALIVE is ${quoted(value)}. Set it to 1 or 0.`);
}

/** A prompt may be given without quotes. */
export function promptFrom(words: string[]): string | undefined {
  return words.join(' ').trim() ? words.join(' ') : undefined;
}

export function timeoutOption(does = 'stop waiting'): Option {
  return new Option('--timeout <seconds>', `${does} after this long; 10m and 2h work too`).argParser(parseTimeout);
}

function parseTimeout(text: string): number {
  const [, amount, unit = 's'] = /^(\d+\.?\d*|\.\d+) ?(ms|s|m|h)?$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Number(amount) * (UNIT_MS[unit] ?? Number.NaN);
  if (ms <= MAX_TIMEOUT_MS) return ms;
  throw new InvalidArgumentError('Give seconds such as 90 or 0.5, or a time such as 10m or 2h, of at most 24 days.');
}

export function parseCount(text: string): number {
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 10.');
}
