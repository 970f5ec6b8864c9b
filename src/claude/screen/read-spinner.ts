const GLYPH = /^[·✢✳✶✻✽*] (?=\S)/;
/** The spinner's line is followed by at most a tip, a task list or queued messages. */
const REACH = 20;
/** A verb or a task's own words, and then the time, the tokens and the like in brackets. */
const AT_WORK = /^(.+?…)(?: \((.*))?$/;
const WAITS_FOR_API = /(?:^| · )(?:retrying|will retry|continuing(?: automatically)?) (?:in|at) /i;
/** How the conversation's own lines begin in screen reader mode. */
export const FLAT_SPEAKER = /^(you|claude|tool|tool error|error|warning): /;

/** The line above the input box in which Claude says what it is doing. */
export interface Spinner {
  /** Without anything that ticks. */
  words?: string;
  /** Claude's words while it waits to ask the API again. */
  retry?: string;
  isTurning: boolean;
}

/** `above` is what the screen shows above the input box, less its blank lines. */
export function readSpinner(above: string[]): Spinner {
  const line = above.slice(-REACH).findLast((candidate) => GLYPH.test(candidate)) ?? '';
  return { ...readWords(line.slice(2)), isTurning: /^[✢✳✶✻✽] \S+…/.test(line) };
}

/** In screen reader mode it has no glyph, and only its form tells it from the end of the conversation. */
export function readFlatSpinner(above: string[]): Spinner {
  const recent = above.slice(-REACH);
  const unspoken = recent.slice(recent.findLastIndex((line) => FLAT_SPEAKER.test(line)) + 1);
  const line = unspoken.findLast((candidate) => /^\w.*…$/.test(candidate) || / · attempt \d/.test(candidate));
  return { ...readWords(line ?? ''), isTurning: false };
}

function readWords(line: string): Omit<Spinner, 'isTurning'> {
  const [, work, details = ''] = AT_WORK.exec(line) ?? [];
  // A task may be named anything, while a retry that a narrow terminal has cut also ends in an ellipsis.
  if (WAITS_FOR_API.test(line) && (!work || (!details && work.includes(' · ')))) return { retry: line };
  return { words: work && /\bthinking\b/.test(details) ? `${work} (thinking)` : work };
}
