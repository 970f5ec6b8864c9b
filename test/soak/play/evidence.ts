import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mainMessages, type Round } from '../record.ts';
import type { Stage } from './stage.ts';

const LINE_CHARACTERS = 400;

type Entry = [at: number, who: string, what: unknown];

/** All that happened in a session on one clock, and then the screen and Tandem's own logs. */
export function evidenceOf({ world, session, author, diary, follower, terminal, claude }: Stage) {
  const entries: Entry[] = [
    ...diary.map(({ at, what }): Entry => [at, 'act', what]),
    ...author.rounds.flatMap(modelEntries),
    ...session.editor.frames.map(
      ({ at, params, result, error }): Entry => [at, 'editor', params?.update ?? params ?? result ?? error],
    ),
    ...(follower?.events ?? []).map(({ at, ...event }): Entry => [at, 'log', { ...event, sessionId: undefined }]),
  ];
  const timeline = entries
    .sort(([one], [other]) => one - other)
    .map(([at, who, what]) => {
      const clock = new Date(performance.timeOrigin + at).toISOString().slice(11);
      return `${clock} ${who.padEnd(6)} ${typeof what === 'string' ? what : JSON.stringify(what).slice(0, LINE_CHARACTERS)}`;
    });
  const logs = join(world.home.home, '.tandem/logs');
  const sections = [
    ...(existsSync(logs) ? readdirSync(logs) : []).map((name) => [name, readFileSync(join(logs, name), 'utf8')]),
    ['the timeline', timeline.join('\n')],
    ["the last request's new text", author.lastRequest?.texts.map((text) => text.slice(0, LINE_CHARACTERS)).join('\n')],
    [`the screen, with Claude ${claude.read()?.status}`, terminal?.screen()],
  ];
  return sections.map(([title, content]) => `── ${title} ──\n${content ?? ''}`).join('\n');
}

function modelEntries(round: Round) {
  return round.messages.flatMap((message): Entry[] => {
    const { order, request, calls, isFaulted, isKept, isDiscarded } = message;
    const who = mainMessages(round).includes(message) ? 'model' : 'agent';
    const results = calls.map(({ id, results }) => [id, results[0]?.text.slice(0, 80)]);
    const facts = JSON.stringify({ hungUp: request.hungUp, isFaulted, isKept, isDiscarded, results });
    const ending: Entry[] = request.endedAt ? [[request.endedAt, who, `ends ${order.at(-1)}`]] : [];
    return [[request.receivedAt, who, `gets and says ${order.join(' ')} ${facts}`], ...ending];
  });
}
