import { existsSync, rmSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Provider } from '../claude/process/account.ts';
import type { Setup } from '../claude/process/setup.ts';
import { claudeIdOf, findTranscript } from '../claude/transcript/file/locations.ts';
import { summarize } from '../claude/transcript/summary.ts';
import { TandemError } from '../lib/errors.ts';
import { asFields } from '../lib/fields.ts';
import { namesIn, readJsonIfAny, statePath, writePrivateFile } from '../lib/files.ts';
import type { LostMessage, Message } from '../model/messages.ts';
import type { Activity, LastTurn, TurnOutcome } from '../model/outcomes.ts';
import type { Usage } from '../model/session.ts';
import { type Choices, isSessionId, MODES } from '../model/session.ts';
import type { Spent } from '../model/tokens.ts';
import { format1Files, readFormat1Record } from './format-1.ts';

const FORMAT_VERSION = 2;

/** What a session is. Only its host writes it, and every start of Claude is made from it. */
export interface SessionRecord {
  /** Where Claude is started. */
  cwd?: string;
  /** Oldest first. `borrowed` is a conversation of its own that the session went to with `/resume`. */
  transcripts: { path: string; borrowed: boolean }[];
  /** For a session that has no conversation yet. Later the transcript has it. */
  name?: string;
  provider?: Provider;
  setup?: Setup;
  /** `at` is in milliseconds since the epoch. */
  choices?: Choices & { at: number };
  spent?: Spent;
  context?: Pick<Usage, 'contextUsed' | 'contextSize'>;
  /** The commit that each of its work trees was on when the session first came there, by the tree's top folder. Empty for none. */
  startCommits?: Record<string, string>;
  /** Unset if the last turn went well. */
  lastTurn?: LastTurn;
  /** What is under way. With no host it has been cut off, and `isTold` if the outcomes say so. */
  work?: { activity: Activity; messages: Message[]; isTold?: boolean };
}

const text = z.string();
const maybeText = z.optional(text);
const maybeTexts = z.optional(z.array(text));
const having = <Value>(shape: z.ZodMiniType): z.ZodMiniType<Value> =>
  z.custom<Value>((value) => shape.safeParse(value).success);
const message = { id: text, text, state: text };
const schema: z.ZodMiniType<SessionRecord> = z.object({
  cwd: maybeText,
  transcripts: z.array(
    z.object({
      path: text.check(z.refine((path) => path.endsWith('.jsonl') && isSessionId(claudeIdOf(path)))),
      borrowed: z.boolean(),
    }),
  ),
  name: maybeText,
  provider: z.optional(z.object({ hasConfigVariable: z.boolean(), variables: z.record(text, text) })),
  setup: z.optional(
    z.object({
      claudeArgs: z.array(text),
      additionalDirectories: maybeTexts,
      grantedFolders: maybeTexts,
      systemPrompt: z.optional(z.object({ text, replace: z.boolean() })),
      allowedTools: maybeTexts,
      disallowedTools: maybeTexts,
      leftOut: z.array(z.object({ from: text, what: text, isGuard: z.optional(z.boolean()) })),
    }),
  ),
  choices: z.optional(
    z.object({
      at: z.number(),
      mode: z.optional(z.enum(MODES)),
      model: maybeText,
      effort: maybeText,
      fast: z.optional(z.boolean()),
    }),
  ),
  spent: z.optional(z.object({ costUsd: z.optional(z.number()), tokens: z.optional(z.number()) })),
  context: z.optional(z.object({ contextUsed: z.number(), contextSize: z.number() })),
  startCommits: z.optional(z.record(text, text.check(z.regex(/^[\da-f]*$/)))),
  lastTurn: z.optional(
    z.object({
      outcome: having<TurnOutcome>(
        z.union([z.object({ stopReason: text }), z.object({ error: z.object({ message: text }) })]),
      ),
      unsent: z.array(having<LostMessage>(z.object({ ...message, setback: z.object({ type: text }) }))),
    }),
  ),
  work: z.optional(
    z.object({
      activity: z.object({ type: z.enum(['working', 'asking', 'pending']), about: text }),
      messages: z.array(having<Message>(z.object(message))),
      isTold: z.optional(z.boolean()),
    }),
  ),
});

/** Throws for a record that cannot be read, as a session without its record could do what it was forbidden. */
export function readRecord(sessionId: string): SessionRecord {
  const path = fileOf(sessionId);
  const content = existsSync(path) ? asFields(readJsonIfAny(path)) : { version: 1, transcripts: [] };
  if (Number(content.version) > FORMAT_VERSION)
    throw new TandemError('unavailable', `${path} was written by a newer Tandem. Upgrade to open this session.`);
  const { data } = schema.safeParse(content.version === 1 ? { ...content, ...readFormat1Record(sessionId) } : content);
  if (data) return data;
  throw new TandemError(
    'unavailable',
    `The session's record, ${path}, is damaged. Repair it, or delete it and give the session's arguments again.`,
  );
}

/** Reads a record and never throws, as a conversation can be listed and read without its record. */
export function peekRecord(sessionId: string): SessionRecord {
  try {
    return readRecord(sessionId);
  } catch {
    return { transcripts: [] };
  }
}

/** A session's record, for the one process that may change it. */
export class RecordKeeper {
  current: SessionRecord;
  readonly #sessionId: string;
  #written: string;

  constructor(sessionId: string) {
    this.#sessionId = sessionId;
    this.current = readRecord(sessionId);
    this.#written = JSON.stringify(this.current);
  }

  /** Throws if the file cannot be written. The change is then written with the next one. */
  save(change: Partial<SessionRecord>): void {
    this.current = { ...this.current, ...change };
    const content = JSON.stringify(this.current);
    if (content === this.#written) return;
    const file = { version: FORMAT_VERSION, ...this.current };
    writePrivateFile(fileOf(this.#sessionId), `${JSON.stringify(file, null, 2)}\n`);
    this.#written = content;
    for (const path of Object.values(format1Files(this.#sessionId))) rmSync(path, { force: true });
  }

  /** Notes that the session's Claude now writes this transcript. */
  addTranscript(path: string): void {
    const known = transcriptsOf(this.#sessionId, this.current);
    const claudeId = claudeIdOf(path);
    // The file may have moved, so it is known by its id.
    const before = known.find((transcript) => claudeIdOf(transcript.path) === claudeId);
    const summary = before || claudeId === this.#sessionId ? undefined : summarize(path);
    const isOwnBranch = summary?.branchOf === claudeIdOf(known.at(-1)?.path ?? '');
    const borrowed = before?.borrowed ?? (summary?.prompted === true && !isOwnBranch);
    this.save({ transcripts: [...known.filter((transcript) => transcript !== before), { path, borrowed }] });
  }
}

/** The session's transcripts, or else the conversation that a plain `claude` began under this id. */
export function transcriptsOf(
  sessionId: string,
  { transcripts } = peekRecord(sessionId),
): SessionRecord['transcripts'] {
  const own = transcripts.length === 0 && findTranscript(sessionId);
  return own ? [{ path: own, borrowed: false }] : transcripts;
}

export function recordedIds(): string[] {
  return namesIn(statePath('sessions'))
    .map((name) => name.replace(/\.json$/, ''))
    .filter(isSessionId);
}

export function recordChangedAt(sessionId: string): Date {
  return statSync(fileOf(sessionId), { throwIfNoEntry: false })?.mtime ?? new Date(0);
}

export function forgetRecord(sessionId: string): void {
  for (const path of [fileOf(sessionId), ...Object.values(format1Files(sessionId))]) rmSync(path, { force: true });
}

function fileOf(sessionId: string): string {
  if (!isSessionId(sessionId)) throw new TandemError('not-found', `There is no session ${JSON.stringify(sessionId)}.`);
  return statePath('sessions', `${sessionId}.json`);
}
