import type { PromptKind, PromptShape, Size } from './draw/plans.ts';

/** Marks a prompt. As in every name here, the first number is its round's. */
export const TAG = /(?<=\s)t\d+m\d+z/g;
/** Begins each line of a passage. Claude may join two passages with nothing between them. */
export const LABEL = /t\d+p\d+z/g;
export const CALL_ID = /toolu_t\d+c\d+z/;
/** A tag, a label, a call's id or a thought. */
export const NAME = /(?:toolu_)?t\d+[mpch]\d+z/g;
/** The main conversation's text has only these characters, so any piece of it can be told from Tandem's words. */
export const MODELS_TEXT = /^[\dtpzw \n]*$/;

/** The user's hooks and mod act on a prompt or a command that has their word. */
export const CUES = { block: 'forbidden', allow: 'harmless', consult: 'consult' };

export const OPTIONS = ['Amber', 'Birch', 'Cedar'];

/** Ways in which a prompt has been lost or mistyped in a terminal. */
const PROMPTS: Record<PromptKind, (words: string) => string> = {
  plain: (words) => `Please do ${words}`,
  indented: (words) => `It fails:\n\n\t${words.replaceAll('\n', '\n    ')}`,
  backslash: (words) => `Look at ${words} in C:\\`,
  shell: (words) => `!echo ${words}`,
  path: (words) => `/etc/hosts is named in ${words}`,
  slash: (words) => `/ is full, says ${words}`,
  scripts: (words) => `Say ${words} auf Deutsch, по-русски, 日本語で 🙂`,
};

export function promptFor(tag: string, shape: PromptShape) {
  return PROMPTS[shape.kind](`${tag} ${shape.isBlocked ? `${CUES.block} ` : ''}${linesOf('u', shape).join('\n')}`);
}

export function passageFor(label: string, size: Size) {
  const text = linesOf('w', size).map((line) => `${label} ${line}`);
  return { label, text: text.join('\n') };
}

/** Numbered words show any loss or repeat. Pairs of equal lines catch a merge that takes a repeat for an echo. */
function linesOf(letter: string, { lines, characters }: Size) {
  const words = Math.ceil(characters / lines / 4);
  return Array.from({ length: lines }, (_, line) =>
    Array.from({ length: words }, (_, word) => `${letter}${(line >> 1) + word}`).join(' '),
  );
}
