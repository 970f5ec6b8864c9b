import { ATTACHMENT_LIMITS, type Attachment, type Message } from '../../protocol/commands.ts';
import { Shared } from './observable.ts';
import { readList, readText, writeList, writeText } from './stored.ts';

const { count, megabytes } = ATTACHMENT_LIMITS;
export const OVER_THE_LIMIT = `A message takes at most ${count} attachments, of ${megabytes} MB in all.`;

/** The name under which the screen for a new session stores what is on it. */
export const NEW_SESSION = 'new-session';

/** What is in a message box. It outlasts a reload. */
export class Draft extends Shared {
  text = '';
  attachments: Attachment[] = [];
  /** False where the browser had no room for them. */
  attachmentsAreStored = true;
  readonly #textKey: string;
  readonly #attachmentsKey: string;
  #preparing = 0;

  constructor(name: string) {
    super();
    this.#textKey = `draft:${name}`;
    this.#attachmentsKey = `images:${name}`;
    this.load();
  }

  get isOverLimit(): boolean {
    const base64Length = this.attachments.reduce((sum, { data }) => sum + data.length, 0);
    return this.attachments.length > count || base64Length > Math.ceil((megabytes * 1024 * 1024) / 3) * 4;
  }

  get isReady(): boolean {
    return (this.text.trim() !== '' || this.attachments.length > 0) && this.#preparing === 0 && !this.isOverLimit;
  }

  write(text: string): void {
    this.text = text;
    writeText(this.#textKey, text);
    this.changed();
  }

  setAttachments(attachments: Attachment[]): void {
    this.attachments = attachments;
    this.attachmentsAreStored = writeList(this.#attachmentsKey, attachments) || attachments.length === 0;
    this.changed();
  }

  /** The draft cannot be sent without an attachment that is still being read. */
  async attach(attachment: Promise<Attachment>): Promise<void> {
    this.#preparing++;
    this.changed();
    try {
      const ready = await attachment;
      this.setAttachments([...this.attachments, ready]);
    } finally {
      this.#preparing--;
      this.changed();
    }
  }

  /** Adds a paragraph after what is there. */
  add({ text, attachments = [] }: Omit<Message, 'messageId'>): void {
    this.write(paragraphs(this.text, text));
    this.setAttachments([...this.attachments, ...attachments]);
  }

  clear(): void {
    this.write('');
    this.setAttachments([]);
  }

  protected get keys(): string[] {
    return [this.#textKey, this.#attachmentsKey];
  }

  protected load(): void {
    this.text = readText(this.#textKey);
    if (this.attachmentsAreStored) this.attachments = readList(this.#attachmentsKey);
  }
}

export function paragraphs(...texts: string[]): string {
  return texts.filter((text) => text.trim()).join('\n\n');
}

/** `crypto.randomUUID` is missing on a page that came over plain HTTP. */
export function newMessageId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
