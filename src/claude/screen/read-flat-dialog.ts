import type { Frame } from './frame.ts';
import { type Dialog, describeDialog, KEY_HINT } from './read-dialog.ts';
import { FLAT_SPEAKER } from './read-spinner.ts';

/** The end of the line that takes a choice's number or letter, and what has been typed into it. */
const CHOICE_PROMPT = /:(?: ([\w,]+))?$/;
const CHOICE_PROMPT_START = /^(Enter y\/n|Select with numbers)/;
/** The lines that it takes in a narrow terminal. */
const CHOICE_PROMPT_LINES = 8;
const CHOICE = /^(\d+|[yn])\. (?:\(selected\) )?(.+)/;
const HEADING = /^(Permission Required: |Select model$|Rewind$)/;
/** Besides a speaker's line, these show that what follows is no longer the conversation. */
const END_OF_CONVERSATION = /^\[Screen Reader Mode|^\S+ for [\dhms ]+( · |$)| dismissed$/;

/** In screen reader mode a dialog has no frame and no highlight. Its choices are typed, and it ends in a key hint. */
export function readFlatDialog({ above = [], ...frame }: Frame): Dialog | undefined {
  const lines = [...above, ...frame.lines];
  const cursor = { y: above.length + frame.cursor.y };
  const promptEnd = CHOICE_PROMPT.exec(lines[cursor.y] ?? '');
  const prompt = promptEnd
    ? lines.findLastIndex(
        (line, y) => y <= cursor.y && cursor.y - y < CHOICE_PROMPT_LINES && CHOICE_PROMPT_START.test(line),
      )
    : -1;
  const hints = lines.slice(cursor.y).filter((line) => KEY_HINT.test(line) || line.includes(' · '));
  if (prompt < 0 && !hints.some((line) => KEY_HINT.test(line))) return undefined;

  const firstChoice = lines.findLastIndex((line, y) => y < prompt && /^[1y]\. /.test(line));
  const choices = prompt < 0 ? [] : readChoices(lines.slice(Math.max(firstChoice, 0), prompt));
  const top = topOf(lines.slice(0, firstChoice < 0 ? cursor.y + 1 : firstChoice), prompt >= 0);
  const body = lines.filter((_, y) => y >= top && (prompt < 0 || y < prompt || y > cursor.y));
  const text = body.join('\n').trim();
  const takesSeveral = lines
    .slice(prompt, cursor.y + 1)
    .join(' ')
    .includes('for several');
  // With switches, one choice is not the answer.
  const items = takesSeveral
    ? combinations(choices)
    : /to save and close|space to/.test(hints.join(' '))
      ? []
      : choices;
  const described = describeDialog(text, hints.join(' '), items.length > 0);
  return {
    ...described,
    isDistinct: described.isDistinct || (items.length > 0 && cursor.y < lines.findLastIndex(Boolean)),
    items: items.map(({ label }) => label),
    itemKeys: items.map(({ key }) => key),
    highlighted: items.findIndex(({ key }) => key === promptEnd?.[1]),
    typed: promptEnd?.[1],
    more: { above: false, below: false },
    isCut: top === 0,
  };
}

/** All of a list of check boxes, or any one alone. */
function combinations(choices: { key: string; label: string }[]): { key: string; label: string }[] {
  const all = {
    key: choices.map(({ key }) => key).join(','),
    label: `All: ${choices.map(({ label }) => label).join(', ')}`,
  };
  return [all, ...choices.map(({ key, label }) => ({ key, label: `Only ${label}` }))];
}

function readChoices(lines: string[]): { key: string; label: string }[] {
  return lines.flatMap((line) => {
    const [, key, label] = CHOICE.exec(line) ?? [];
    return key && label ? [{ key, label: label.replace(' — ', ' · ') }] : [];
  });
}

/** A panel begins under the command that opened it, whatever its own lines look like. */
function topOf(above: string[], hasChoices: boolean): number {
  const command = above.findLastIndex((line) => line.startsWith('you: '));
  if (!hasChoices && above[command]?.startsWith('you: /')) return command + 1;
  const heading = above.findLastIndex((line) => HEADING.test(line));
  const end = above.findLastIndex((line) => FLAT_SPEAKER.test(line) || END_OF_CONVERSATION.test(line));
  return Math.max(heading, end + 1);
}
