import { setTimeout as sleep } from 'node:timers/promises';
import { type ModelRequest, toolUse } from '../../src/testing/index.ts';
import { IS_THOROUGH } from './paths.ts';
import type { Scene } from './scene.ts';
import type { Session } from './session.ts';
import { jsonLines, ok } from './shell.ts';
import { KEYS, type Terminal } from './terminal.ts';
import { until } from './until.ts';

// For stories in which a person in Claude's own terminal and other viewers act on one session.

const WITH_MOD = { way: 'with the mod', mods: true };

/** For `test.each`. */
export const BOTH_WAYS = [WITH_MOD, { way: 'without the mod', mods: false }];

/** For `test.each`: without the mod only in the thorough run. */
export const USUAL_WAY = IS_THOROUGH ? BOTH_WAYS : [WITH_MOD];

/** For `test.for`, which unlike `test.each` takes an empty list: only in the thorough run. */
export const THOROUGH_WAYS = IS_THOROUGH ? BOTH_WAYS : [];

/** How a message is reported that Claude did not take, or of which Tandem cannot know. */
export const UNDELIVERED = /not sent|may not have/i;

const TASK = 'Count the herons';

export function delegate() {
  return toolUse('Agent', { description: 'Count', prompt: TASK, subagent_type: 'general-purpose' });
}

export function isSubagent({ firstPrompt }: ModelRequest) {
  return firstPrompt.includes(TASK);
}

/** A shell command that ends once the test has written this file. */
export function awaitFile(name: string) {
  return `until [ -e ${name} ]; do sleep 0.05; done`;
}

export function usersHook(event: string, command: string) {
  return { hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } };
}

export function steer(session: Session, words: string) {
  return session.request('_session/steering', { prompt: [{ type: 'text', text: words }] });
}

/** The requests in which these words were new to the model. */
export function heard(world: Scene, words: string) {
  return world.model.requests.filter(({ texts }) => texts.some((text) => text.includes(words)));
}

export function claudePid(world: Scene) {
  return until(() => world.claudes()[0]?.pid, "Claude's process");
}

export async function attach(world: Scene, id: string, sign: string | RegExp) {
  const terminal = world.terminal(['attach', id]);
  await terminal.shows(sign);
  return terminal;
}

/** The text between the last two rules on the screen, which is Claude's input box. */
export function box(terminal: Terminal) {
  const lines = terminal.lines();
  const [top, bottom] = lines.flatMap((line, y) => (line.startsWith('────') ? [y] : [])).slice(-2);
  if (top === undefined || bottom === undefined) return '';
  const rows = lines.slice(top + 1, bottom);
  return rows.join('\n').replace(/^❯/, '').trim();
}

export async function write(terminal: Terminal, words: string) {
  terminal.type(words);
  await boxHolds(terminal, words);
}

export function boxHolds(terminal: Terminal, words: string) {
  return until(
    () => box(terminal).includes(words),
    () => `"${words}" in the input box of this screen:\n${terminal.screen()}`,
  );
}

/** Types a message, and resolves once it has left the box. */
export async function submit(terminal: Terminal, words: string) {
  await write(terminal, words);
  terminal.type(KEYS.enter);
  await until(() => !box(terminal).includes(words), `"${words}" to leave the input box`);
}

export async function key(terminal: Terminal, keys: string, outcome: string | RegExp) {
  terminal.type(keys);
  await terminal.shows(outcome);
}

/** A new dialog of Claude's takes no answer for up to 250 ms, and gives no sign when that is over. */
const DIALOG_DEAF_MS = 500;

export async function dialogReady(terminal: Terminal, subject: RegExp) {
  await terminal.shows(new RegExp(`${subject.source}[\\s\\S]*❯ 1\\.`));
  await sleep(DIALOG_DEAF_MS);
}

/** Picks a line of a dialog by its number. */
export async function pick(terminal: Terminal, subject: RegExp, label: string) {
  await dialogReady(terminal, subject);
  terminal.type(await until(() => new RegExp(`(\\d)\\. ${label}`).exec(terminal.screen())?.[1], `the line ${label}`));
}

/** The messages that `tandem log --json` gives as taken by Claude. */
export async function loggedMessages(world: Scene, id: string) {
  const events = jsonLines(await ok(world, 'log', id, '--json'));
  return events.filter(({ type }) => type === 'user').map(({ text }) => text);
}

/** Runs `tandem log --follow --json` on a session that has had a message, and gives its events of a type so far. */
export async function follow(world: Scene, id: string) {
  const { output } = world.terminal(['log', id, '--follow', '--json']);
  const events = (wanted: string) =>
    (output().match(/^\{.*\}(?=\r\n)/gm) ?? []).map((line) => JSON.parse(line)).filter(({ type }) => type === wanted);
  await until(() => events('user').length > 0, 'the log to follow the session');
  return events;
}
