import type { PromptKind, Size, Step } from './draw/steps.ts';

/** Marks a turn's prompt. */
export const TAG = /(?<=\s)t\d+z\b/g;
/** Begins each line of a passage. Claude may join two passages with nothing between them. */
export const LABEL = /t\d+p\d+z/g;
/** What a passage's lines are filled with, so that a piece of one is known as the model's even without its label. */
export const FILLER = /\bw\d+\b/;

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

export function promptFor(tag: string, shape: Step['prompt']) {
  return PROMPTS[shape.kind](`${tag} ${linesOf('u', shape).join('\n')}`);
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
