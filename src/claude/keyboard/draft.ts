import { join } from 'node:path';
import { namesIn } from '../../lib/files.ts';
import type { BoxEditor } from './input-box.ts';
import type { Keyboard } from './keyboard.ts';

const IMAGE_MARK = /\[Image #(\d+)\]/g;

/** A person's half-typed message, while it is out of the input box. */
export interface Draft {
  text: string;
  isShell: boolean;
  /** Files to paste again. A submit makes Claude Code forget what an image's mark stood for. */
  images: string[];
}

/** Holds a person's draft while Tandem uses the input box. */
export class DraftKeeper {
  /** Claude puts a cancelled or blocked prompt back into the box, where it must not pass for a draft. */
  lastSent = '';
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

  get isHolding(): boolean {
    return this.#draft !== undefined;
  }

  /** Takes what came out of the box, if that can be a person's. */
  keep(text: string, isShell: boolean): void {
    const isOurs = text !== '' && withoutMarks(text) === withoutMarks(this.lastSent);
    if ((text || isShell) && !isOurs && (this.#keyboard.strokes > 0 || this.#hasInherited))
      this.#draft ??= draftOf(text, isShell, this.#imageFolder());
  }

  includesLastSent(text: string): boolean {
    return text !== '' && withoutMarks(text).includes(withoutMarks(this.lastSent));
  }

  inherit(draft: Draft | undefined): void {
    this.#draft ??= draft;
    this.#hasInherited ||= draft !== undefined;
  }

  handOver(): Draft | undefined {
    const draft = this.#draft;
    this.#draft = undefined;
    return draft;
  }

  /** It stays held if the box does not have the keyboard. */
  async putBack(): Promise<void> {
    const draft = this.#draft;
    if (!draft || !(await this.#editor.current())) return;
    if (draft.isShell && (await this.#editor.swap('')) !== undefined) await this.#editor.enterShellMode();
    if ((await this.#editor.swap(draft.text)) === undefined) return;
    this.#draft = undefined;
    for (const path of draft.images) await this.#editor.pasteImage(path);
  }
}

function withoutMarks(text: string): string {
  return text.replace(/\[Image #\d+\]|[\s\p{Cc}\p{Cf}]/gu, '');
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
