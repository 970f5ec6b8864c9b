import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { FIXTURE_CWD, fixtureTranscript } from './recordings.ts';

interface LongTranscript {
  cwd: string;
  bytes: number;
  /** One result in the middle is made this long. */
  longestLine: number;
  /** The size of a copy of an API request that is added to each round, so that fewer rounds fill the file. */
  padding: number;
}

/** Writes the "tools" story over and over as one conversation, and gives the number of times. */
export function writeLongTranscript(path: string, { cwd, bytes, longestLine, padding }: LongTranscript) {
  const story = readFileSync(fixtureTranscript('tools'), 'utf8').replaceAll(FIXTURE_CWD, cwd);
  const copy = `${JSON.stringify({ type: 'api-request-blob', data: 'x'.repeat(padding) })}\n`;
  const lastUuid = [...story.matchAll(/"uuid":"\w{8}([\w-]+)"/g)].at(-1)?.[1];
  const rounds = Math.ceil(bytes / (story.length + copy.length));
  const prefix = (round: number) => round.toString(16).padStart(8, '0');
  const file = openSync(path, 'w');
  for (let round = 0; round < rounds; round++) {
    let text = story
      .replace(/(?<=(?:uuid|Uuid)":"|toolu_)\w{8}/g, prefix(round))
      .replace('"Done."', `"Done ${round + 1}."`);
    if (round > 0) text = text.replace('"parentUuid":null', `"parentUuid":"${prefix(round - 1)}${lastUuid}"`);
    if (round === rounds >> 1)
      text = text.replace('"stdout":"a"', `"stdout":"→${'long line '.repeat(longestLine / 10)}"`);
    writeSync(file, text + copy);
  }
  closeSync(file);
  return rounds;
}
