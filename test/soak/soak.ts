import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../src/lib/errors.ts';
import { type ModelRequest, type Scene, until } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { checkAnswer, shown, written } from './checks.ts';
import { stepsFor } from './steps.ts';
import { TAG, type Turn } from './turn.ts';
import { inTime, User } from './user.ts';

export interface SoakOptions {
  seed: number;
  /** In all, shared among the sessions. */
  turns: number;
  sessions: number;
  /** Gets the counts of what has been done so far. */
  onProgress?: (counts: Record<string, number>) => void;
}

const SCENE = {
  keepRequests: false,
  files: { 'notes.txt': 'Some notes.\n' },
  // A rule makes every command a card, whatever the mode.
  settings: { permissions: { ask: ['Bash'] } },
};

/** Runs seeded random turns on the real Claude Code. At the first fault it prints the logs and throws. */
export function soak(options: SoakOptions) {
  const turnsByTag = new Map<string, Turn>();
  const script = (request: ModelRequest) => replyTo(request, turnsByTag);
  return inScene(script, SCENE, (world) => run(world, turnsByTag, options)).catch((error) => {
    throw new Error(`Seed ${options.seed}: ${messageOf(error)}`);
  });
}

async function run(world: Scene, turnsByTag: Map<string, Turn>, { seed, turns, sessions, onProgress }: SoakOptions) {
  const counts: Record<string, number> = {};
  const count = (what: string) => {
    counts[what] = (counts[what] ?? 0) + 1;
    if (what === 'turns') onProgress?.(counts);
  };
  const editors = [await world.editor({ profile: 'zed' }), await world.editor({ profile: 'bare' })] as const;
  const users = await Promise.all(
    Array.from({ length: sessions }, async (_, index) => {
      const session = await inTime(editors[index % 2 ? 1 : 0].newSession(), 'a new session');
      const user = new User(world, session, index + 1, turnsByTag, count);
      const steps = stepsFor(seed, index + 1, Math.ceil((turns - index) / sessions));
      for (const step of steps) {
        // The last turn shows that the session has recovered, and sweeps up after a killed host.
        await user.play(step === steps.at(-1) ? { ...step, disruption: undefined } : step).catch((error) => {
          throw new Error(describeFault(user, error));
        });
      }
      return user;
    }),
  );

  // A result or a command's effect can come after its turn was cut off.
  for (const turn of turnsByTag.values()) checkAnswer(turn, world.read(turn.file));
  await Promise.all(editors.map((editor) => inTime(editor.close(), 'the agent to exit')));
  await checkNothingIsLeft(world);
  await checkHistories(world, users);
  return counts;
}

function replyTo(request: ModelRequest, turnsByTag: Map<string, Turn>) {
  const turnOf = (words: string) => turnsByTag.get(words.match(TAG)?.at(-1) ?? '');
  for (const result of request.results) turnOf(result.toolUseId)?.results.push(result);
  // An answer that crosses with a kill of Claude goes on as a message.
  if (request.prompt.includes('My answers to your questions')) {
    const killed = [...turnsByTag.values()].findLast(
      ({ tag, step, answered }) =>
        step.call === 'question' &&
        step.disruption?.act === 'kill claude' &&
        answered &&
        JSON.stringify(request.body.messages).includes(tag),
    );
    killed?.results.push({ toolUseId: '', text: request.prompt, isError: false });
    if (killed && !turnOf(request.prompt)) return killed.replyToResult();
  }
  const reply =
    turnOf(request.prompt)?.replyToPrompt(request) ?? turnOf(request.results.at(-1)?.toolUseId ?? '')?.replyToResult();
  assert.ok(reply, `Claude sent the model something that no user typed: ${JSON.stringify(request.blocks)}`);
  return reply;
}

async function checkNothingIsLeft(world: Scene) {
  const leftovers = () => [
    ...world.processes().map(({ command }) => command),
    ...readdirSync(join(world.home.home, '.tandem/live')),
  ];
  await until(
    () => leftovers().length === 0,
    () => `these to go:\n${leftovers().join('\n')}`,
  );
}

/** Each session, loaded again, shows every undisturbed turn whole, once and in order. */
async function checkHistories(world: Scene, users: User[]) {
  const editor = await world.editor();
  for (const { session, turns } of users) {
    const replayed = shown((await inTime(editor.loadSession(session.id), 'the session to load')).updates());
    const whole = turns.filter(({ step }) => !step.disruption);
    const kept = replayed.filter((line) => whole.some(({ tag }) => line.includes(tag)));
    assert.deepEqual(kept, whole.flatMap(written), `The history of session ${session.id} differs from what was said`);
  }
  await inTime(editor.close(), 'the agent to exit');
  await checkNothingIsLeft(world);
}

function describeFault({ session, turns, mark }: User, error: unknown) {
  const detail = error instanceof assert.AssertionError && typeof error.actual !== 'boolean' && error.actual;
  const frames = session.updates(undefined, { after: mark }).map((update) => JSON.stringify(update).slice(0, 300));
  return [
    `turn ${turns.at(-1)?.tag} of session ${session.id}: ${messageOf(error)}`,
    ...(detail ? [`Seen: ${JSON.stringify(detail)}`] : []),
    ...turns.slice(-2).map(({ tag, mode, step }) => `Step ${tag}, in mode ${mode}: ${JSON.stringify(step)}`),
    'Its updates:',
    ...frames,
  ].join('\n');
}
