import { join } from 'node:path';
import { namesIn } from '../../lib/files.ts';
import type { BoxEditor } from './input-box.ts';
import type { Keyboard } from './keyboard.ts';
import type { Message } from './prompt-text.ts';

const IMAGE_MARK = /\[Image #(\d+)\]/g;

/** What Claude Code adds to a message, or takes from it, on its way through the box. */
const UNSEEN = /\[Image #\d+\]|[\s\p{Cc}\p{Cf}]/gu;

/** A person's half-typed message, while it is out of the input box. */
export interface Draft {
  text: string;
  isShell: boolean;
  /** Files to paste again. A submit makes Claude Code forget what an image's mark stood for. */
  images: string[];
}

/** Holds a person's draft while Tandem uses the input box, and keeps a viewer's text out of it. */
export class DraftKeeper {
  /** Viewers' messages of which one may be at the start or the end of the box, where it must not pass for a draft. */
  strays: Message[] = [];
  readonly #editor: BoxEditor;
  readonly #keyboard: Keyboard;
  readonly #imageFolder: () => string | undefined;
  #draft: Draft | undefined;
  #hasInherited = false;

  constructor(editor: BoxEditor, keyboard: Keyboard, imageFolder: () => string | undefined) {
    this.#editor = editor;
    this.#keyboard = keyboard;
    this.#imageFolder = imageFolder;
  }

  get hasDraft(): boolean {
    return this.#draft !== undefined;
  }

  /** Whether the box is not as its person left it. */
  get isHolding(): boolean {
    return this.hasDraft || this.strays.length > 0;
  }

  /** Takes what came out of the box, as far as that can be a person's. Gives the stray that was in it. */
  keep(boxText: string, isShell: boolean): Message | undefined {
    const less = ({ text }: Message): string | undefined => {
      const added = `\n${text.trim()}`;
      if (boxText.trimEnd().endsWith(added)) return boxText.trimEnd().slice(0, -added.length);
      return boxText === '' ? undefined : without(boxText, text, 'at-start');
    };
    const stray = this.strays.findLast((message) => less(message) !== undefined);
    const text = (stray && less(stray)) ?? boxText;
    if ((text || isShell) && (this.#keyboard.strokes > 0 || this.#hasInherited))
      this.#draft = joined(this.#draft, draftOf(text, isShell, this.#imageFolder()));
    return stray;
  }

  inherit(draft: Draft | undefined): void {
    if (draft) this.#draft = joined(this.#draft, draft);
    this.#hasInherited ||= draft !== undefined;
  }

  handOver(): Draft | undefined {
    const draft = this.#draft;
    this.#draft = undefined;
    return draft;
  }

  /** Leaves the box with the draft alone, unless it lacks the keyboard. Gives the stray that was there. */
  async putBack(): Promise<Message | undefined> {
    if (!this.isHolding || !(await this.#editor.current())) return undefined;
    const first = this.#draft?.isShell ? '' : (this.#draft?.text ?? '');
    const left = await this.#editor.swap(first);
    if (left === undefined) return undefined;
    const stray = this.keep(left, false);
    this.strays = [];
    const draft = this.#draft;
    if (draft?.isShell) await this.#editor.enterShellMode();
    if (draft && draft.text !== first && (await this.#editor.swap(draft.text)) === undefined) return stray;
    this.#draft = undefined;
    for (const path of draft?.images ?? []) await this.#editor.pasteImage(path);
    return stray;
  }
}

/** The box's text less a message that Claude Code has put back into it, or `undefined` if that is not there. */
export function without(boxText: string, message: string, where?: 'at-start'): string | undefined {
  const wanted = message.replace(UNSEEN, '').normalize();
  const text = boxText.normalize();
  const from = text.replace(UNSEEN, '').indexOf(wanted);
  if (from < 0 || (where && from > 0)) return undefined;
  return text.slice(0, from === 0 ? 0 : placeAfter(text, from)) + text.slice(placeAfter(text, from + wanted.length));
}

/** Where the text goes on after this many characters that count, and after any that follow them and do not. */
function placeAfter(text: string, count: number): number {
  let place = count;
  for (const { index, 0: unseen } of text.matchAll(UNSEEN)) {
    if (index > place) break;
    place += unseen.length;
  }
  return place;
}

function joined(first: Draft | undefined, second: Draft): Draft {
  if (!first) return second;
  const text = [first.text, second.text].filter(Boolean).join('\n');
  return { text, isShell: first.isShell, images: [...first.images, ...second.images] };
}

function draftOf(boxText: string, isShell: boolean, imageFolder: string | undefined): Draft {
  const images: string[] = [];
  const text = boxText.replace(IMAGE_MARK, (_, number: string) => {
    const name = imageFolder && namesIn(imageFolder).find((file) => file.startsWith(`${number}.`));
    if (!imageFolder || !name) return '[paste the image again]';
    images.push(join(imageFolder, name));
    return '';
  });
  return { text, isShell, images };
}
