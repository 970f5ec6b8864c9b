import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Prompt, PromptPart } from '../../../model/prompt.ts';
import type { Message } from '../../protocol/commands.ts';

/** `@"a name"`, or `@path` less any range of lines and the punctuation after it. */
const MENTION = /(?<!\S)@(?:"([^\n]+?)"(?![^\s.,;:!?)])|(\S+?)(#L\d+(?:-\d+)?)?(?=[.,;:!?)]*(?:\s|$)))/g;

/**
 * A message from the page. Claude Code would look for a mentioned file in whatever folder its shell is in by then, so
 * each that is in `folder` becomes a link.
 */
export function promptOf({ text, attachments = [] }: Message, folder: string | undefined): Prompt {
  const parts: Prompt = [];
  let read = 0;
  for (const { 0: mention, 1: quoted, 2: bare = '', 3: lines = '', index } of text.matchAll(MENTION)) {
    const path = folder && resolve(folder, quoted ?? bare);
    if (!path || !existsSync(path)) continue;
    parts.push({ type: 'text', text: text.slice(read, index) });
    parts.push({ type: 'link', uri: pathToFileURL(path).href + lines, name: (quoted ?? bare) + lines });
    read = index + mention.length;
  }
  if (text.slice(read).trim()) parts.push({ type: 'text', text: text.slice(read) });
  const attached = attachments.map(
    ({ name, mimeType, data }): PromptPart =>
      name === undefined
        ? { type: 'image', mimeType, data }
        : { type: 'attachment', uri: name, content: data, encoding: 'base64' },
  );
  return [...parts, ...attached];
}
