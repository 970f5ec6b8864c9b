import type { ModelRequest } from '../model/request.ts';
import { type Reply, type Text, text, toolUse } from '../model/script.ts';

export const DEMO_PROMPT = 'My notes app forgets everything when it closes. Give it storage.';
export const DEMO_FILE = { name: 'notes.toml', content: 'name = "notes"\nstorage = "memory"\n' };

/** Slow enough to see that the text streams. */
const LINE_GAP_MS = 120;

const EXPLANATION = `The app keeps its notes in memory, which is why they vanish. There are three ways to keep them:

- SQLite is one file and needs no server. It searches well, but only one machine can use it.
- Postgres lets several devices share the notes, at the price of a server to run.
- Markdown files open in any editor, but searching slows down as they pile up.

For one person on one machine I would take SQLite. It depends on how you use the app, though.
`;

const QUESTION = {
  question: 'Where should the notes be stored?',
  header: 'Storage',
  multiSelect: false,
  options: [
    { label: 'SQLite', description: 'One file, no server' },
    { label: 'Postgres', description: 'Shared between devices' },
    { label: 'Markdown files', description: 'Open in any editor' },
  ],
};

const QUESTION_AS_TEXT = [
  QUESTION.question,
  ...QUESTION.options.map(({ label, description }, index) => `${index + 1}. ${label}: ${description}`),
].join('\n');

/** The demo's model. It reads a file, explains, asks, and edits the file as the answer that reached it says. */
export class DemoScript {
  #stage: 'opening' | 'reading' | 'asking' | 'editing' | 'over' = 'opening';
  /** The file to read and edit. */
  path = '';

  get isOver(): boolean {
    return this.#stage === 'over';
  }

  reply(request: ModelRequest): Reply {
    switch (this.#stage) {
      case 'opening':
        this.#stage = 'reading';
        return [say('Let me see how it is set up.\n'), toolUse('Read', { file_path: this.path })];
      case 'reading':
        this.#stage = 'asking';
        return [say(EXPLANATION), toolUse('AskUserQuestion', { questions: [QUESTION] })];
      case 'asking':
        return this.#actOnAnswer(request);
      default:
        this.#stage = 'over';
        return [say(request.results[0]?.isError === false ? 'The setting is changed.' : 'I have left the file alone.')];
    }
  }

  #actOnAnswer({ prompt, results }: ModelRequest): Reply {
    const answer = prompt ? readTypedAnswer(prompt) : /\?"="(.*)"/.exec(results[0]?.text ?? '')?.[1];
    if (!answer) return [say(QUESTION_AS_TEXT)];
    this.#stage = 'editing';
    const change = { old_string: 'storage = "memory"', new_string: `storage = ${JSON.stringify(answer)}` };
    return [say(`Your answer reached me: ${answer}.\n`), toolUse('Edit', { file_path: this.path, ...change })];
  }
}

function readTypedAnswer(prompt: string): string {
  const words = prompt.trim().split('\n').at(-1) ?? '';
  return QUESTION.options[Number(words) - 1]?.label ?? words;
}

function say(words: string): Text {
  return text(words, { gapMs: LINE_GAP_MS });
}
