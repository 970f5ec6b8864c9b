import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import type { Choices } from '../model/session.ts';

// A transcript tells what the last reply ran on, but not whether that was chosen, nor what was chosen after it.

const FORMAT_VERSION = 1;

const storedChoices = z.object({
  version: z.literal(FORMAT_VERSION),
  /** Milliseconds since the epoch. */
  at: z.number(),
  choices: z.object({ model: z.optional(z.string()), effort: z.optional(z.string()), fast: z.optional(z.boolean()) }),
});

/** What was chosen for the session, unless a plain `claude` has replied in it since. */
export function choicesSince(sessionId: string, repliedAt = 0): Choices | undefined {
  const stored = storedChoices.safeParse(readJsonIfAny(fileOf(sessionId))).data;
  return stored && stored.at >= repliedAt ? stored.choices : undefined;
}

export function storeChoices(sessionId: string, { model, effort, fast }: Choices): void {
  const content = { version: FORMAT_VERSION, at: Date.now(), choices: { model, effort, fast } };
  writePrivateFile(fileOf(sessionId), `${JSON.stringify(content)}\n`);
}

export function forgetChoices(sessionId: string): void {
  rmSync(fileOf(sessionId), { force: true });
}

function fileOf(sessionId: string): string {
  return statePath('choices', `${sessionId}.json`);
}
