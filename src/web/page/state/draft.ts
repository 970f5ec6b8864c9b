import { IMAGE_LIMITS, type Image, type Message } from '../../protocol/commands.ts';
import { Observable } from './observable.ts';
import { readList, readText, writeList, writeText } from './stored.ts';

/** What is in a message box. It outlasts a reload. */
export class Draft extends Observable {
  text: string;
  images: Image[];
  /** False where the browser had no room for the images. */
  imagesAreStored = true;
  readonly #name: string;
  #preparing = 0;

  constructor(name: string) {
    super();
    this.#name = name;
    this.text = readText(`draft:${name}`);
    this.images = readList(`images:${name}`);
  }

  get hasTooManyImages(): boolean {
    return this.images.length > IMAGE_LIMITS.count;
  }

  get isReady(): boolean {
    return (this.text.trim() !== '' || this.images.length > 0) && this.#preparing === 0 && !this.hasTooManyImages;
  }

  write(text: string): void {
    this.text = text;
    writeText(`draft:${this.#name}`, text);
    this.changed();
  }

  setImages(images: Image[]): void {
    this.images = images;
    this.imagesAreStored = writeList(`images:${this.#name}`, images) || images.length === 0;
    this.changed();
  }

  /** The draft cannot be sent without an image that is still being scaled. */
  async attach(image: Promise<Image>): Promise<void> {
    this.#preparing++;
    this.changed();
    try {
      const ready = await image;
      this.setImages([...this.images, ready]);
    } finally {
      this.#preparing--;
      this.changed();
    }
  }

  /** Adds a paragraph after what is there. */
  add({ text, images = [] }: Omit<Message, 'messageId'>): void {
    this.write(paragraphs(this.text, text));
    this.setImages([...this.images, ...images]);
  }

  clear(): void {
    this.write('');
    this.setImages([]);
  }
}

export function paragraphs(...texts: string[]): string {
  return texts.filter((text) => text.trim()).join('\n\n');
}

/** `crypto.randomUUID` is missing on a page that came over plain HTTP. */
export function newMessageId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
