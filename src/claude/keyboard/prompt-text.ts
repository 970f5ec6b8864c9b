import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { invalidInput } from '../../lib/errors.ts';
import { writePrivateFile } from '../../lib/files.ts';
import { joinParts, type Prompt, type PromptPart } from '../../model/prompt.ts';
import { withoutInvisibles } from '../install/slash-commands.ts';

const MAX_TEXT_BYTES = 1024 * 1024;
/** Alone in a prompt, each of these ends Claude. */
const EXIT_WORDS = /^(exit|quit|:q!?|:wq!?)$/;
/** Claude takes a slash with no name after it for a malformed command, unless a space comes first. */
const LONE_SLASH = /^\/(\s|$)/;
const INVISIBLE = /^[\s\p{Cc}\p{Cf}]*$/u;
/** Less than this is never taken for a paste. */
const PASTE_CHARACTERS = 800;
const PASTE_LINES = 3;
/** Claude Code removes control characters as it submits, which is after it has looked for pastes. */
const SEAM = '\x01';
/** After each line, and in a long one before a letter or sign that no emoji or accent is joined to. */
const SEAM_PLACES = /\n(?=[\s\S])|[^\n]{400}[^\n]{0,200}?(?<!\p{Cf})(?=[\p{L}\p{N}\p{P}\p{Sm} ])/gu;
const IMAGE_EXTENSIONS: Record<string, string> = {
  'image/png': 'png',
  'image/jpeg': 'jpg',
  'image/jpg': 'jpg',
  'image/gif': 'gif',
  'image/webp': 'webp',
};

const UNMENTIONABLE = /["#\n]/;

interface LinkedFile {
  path: string;
  /** The lines meant, such as `3` or `3-7`. */
  lines?: string;
}

/** A prompt in the form that Claude's input box takes. */
export interface Message {
  id: string;
  /** Whether Claude Code is meant to run it as a slash command. */
  isCommand: boolean;
  text: string;
  /** Files to paste. A mention would silently drop a large one. */
  images: string[];
  /** What the attached files stand for. It reaches Claude through a hook, and so not as the user's words. */
  context: { path: string; note: string }[];
}

/** Throws for a prompt that cannot arrive whole. */
export function checkPrompt(prompt: Prompt): void {
  const words = prompt.flatMap((part) => (part.type === 'text' ? [part.text] : []));
  const size = Buffer.byteLength(words.join(''));
  if (size > MAX_TEXT_BYTES)
    throw invalidInput(`The prompt has ${size} bytes, and the limit is 1 MB. Put the text in a file and mention that.`);
  if (words.length === prompt.length && words.every((text) => INVISIBLE.test(text)))
    throw invalidInput('The prompt is empty. Write something to send.');
  for (const part of prompt) {
    if (part.type === 'image' && !Object.hasOwn(IMAGE_EXTENSIONS, part.mimeType))
      throw invalidInput(`Claude cannot see an image of type ${part.mimeType}. Send PNG, JPEG, GIF or WebP.`);
  }
}

export function attachmentFolderIn(hostFolder: string): string {
  return join(hostFolder, 'attachments');
}

/** Writes what has no file yet into `folder`, under names that begin with `label`. */
export function composeMessage(
  { id, prompt }: { id: string; prompt: Prompt },
  folder: string,
  label: string,
): Omit<Message, 'isCommand'> {
  const images: string[] = [];
  const context: Message['context'] = [];
  const texts = prompt.map((part, index) => {
    const save = (name: string, content: Uint8Array): string => {
      const path = join(attachmentFolderIn(folder), `${label}${index}-${name.replace(/[^\w.-]+/g, '_').slice(-80)}`);
      writePrivateFile(path, content);
      return path;
    };
    if (part.type === 'text') return part.text;
    const image = imageFile(part, save);
    if (image) images.push(image);
    if (part.type === 'image' || image) return part.type === 'link' ? (linkedFile(part.uri)?.path ?? '') : '';
    const file = linkedFile(part.uri);
    const content = part.type === 'link' ? unmentionableContent(file) : Buffer.from(part.content, part.encoding);
    if (!content) return file ? mentionOf(file) : part.uri;
    const copy = save(basename(file?.path ?? part.uri) || 'attachment', content);
    const original = part.uri.includes('/')
      ? ' It is a copy, perhaps of an unsaved file or a selection, so make any edit in the original.'
      : '';
    const note = `The user attached ${JSON.stringify(part.uri)}. Its content is in ${copy}; read that file if it is not shown here in full.${original}`;
    context.push({ path: copy, note });
    return ` @${copy} `;
  });
  return { id, text: asPlainWords(joinParts(texts)), images, context };
}

/** Claude's queue trims a message, and so makes a command of one that has a space before its slash. */
export function cannotBeQueued({ text, isCommand }: Message): boolean {
  return !isCommand && /^\s+\//.test(text);
}

export function isPasteSized(text: string): boolean {
  return text.length > PASTE_CHARACTERS || text.split('\n', PASTE_LINES).length === PASTE_LINES;
}

/**
 * The same prompt once it is submitted, and until then like no earlier paste. Claude Code remembers a paste until the
 * next submit, also one that has left the box, and the middle of a long prompt that was cancelled counts as one. Where
 * it finds the same text again, it tells the model that the user did not write it.
 */
export function unlikeAnyPaste(text: string): string {
  return text.trimEnd().replace(SEAM_PLACES, `$&${SEAM}`) + text.slice(text.trimEnd().length);
}

function asPlainWords(text: string): string {
  const visible = withoutInvisibles(text);
  if (EXIT_WORDS.test(visible.trim())) return `${visible.trim()}.`;
  return LONE_SLASH.test(visible) ? ` ${text}` : text;
}

function imageFile(part: PromptPart, save: (name: string, content: Uint8Array) => string): string | undefined {
  if (part.type === 'link') {
    const path = linkedFile(part.uri)?.path;
    return path && /\.(png|jpe?g|gif|webp)$/i.test(path) && existsSync(path) ? path : undefined;
  }
  const data =
    part.type === 'image' ? part.data : part.type === 'attachment' && part.encoding === 'base64' && part.content;
  const extension = part.type !== 'text' && IMAGE_EXTENSIONS[part.mimeType ?? ''];
  return data && extension ? save(`image.${extension}`, Buffer.from(data, 'base64')) : undefined;
}

function linkedFile(uri: string): LinkedFile | undefined {
  const [, address = uri, first, last] = /^(.*)#L?(\d+)(?:[:-]L?(\d+))?$/s.exec(uri) ?? [];
  try {
    const path = address.startsWith('/') ? address : fileURLToPath(address);
    // Not every editor encodes a `#` in a file's name.
    const withHash = address.startsWith('/') ? path : fileURLToPath(address.replaceAll('#', '%23'));
    return { path: existsSync(withHash) ? withHash : path, lines: last ? `${first}-${last}` : first };
  } catch {
    return undefined;
  }
}

function mentionOf({ path, lines }: LinkedFile): string {
  if (/^[\w./+-]+$/.test(path)) return ` @${path}${lines ? `#L${lines}` : ''} `;
  // A quoted mention takes no range.
  return ` ${UNMENTIONABLE.test(path) ? JSON.stringify(path) : `@"${path}"`}${lines ? ` (lines ${lines})` : ''} `;
}

/** A file whose name no mention can hold is attached as a copy. */
function unmentionableContent(file: LinkedFile | undefined): Buffer | undefined {
  const facts = file && UNMENTIONABLE.test(file.path) ? statSync(file.path, { throwIfNoEntry: false }) : undefined;
  return file && facts?.isFile() && facts.size <= MAX_TEXT_BYTES ? readFileSync(file.path) : undefined;
}
