import { join } from 'node:path';
import { namesIn } from '../../lib/files.ts';

const IMAGE_MARK = /\[Image #(\d+)\]/g;

/** A person's half-typed message, while it is out of the input box. */
export interface Draft {
  text: string;
  isShell: boolean;
  /** Files to paste again. A submit makes Claude Code forget what an image's mark stood for. */
  images: string[];
}

export function draftOf(boxText: string, isShell: boolean, imageFolder: string | undefined): Draft {
  const images: string[] = [];
  const text = boxText.replace(IMAGE_MARK, (_, number: string) => {
    const name = imageFolder && namesIn(imageFolder).find((file) => file.startsWith(`${number}.`));
    if (!imageFolder || !name) return '[paste the image again]';
    images.push(join(imageFolder, name));
    return '';
  });
  return { text, isShell, images };
}
