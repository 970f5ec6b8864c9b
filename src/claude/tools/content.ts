import { asFields, asFieldsList, asText, type Fields } from '../../lib/fields.ts';
import type { ToolContent } from '../../model/tools.ts';

/** More than a person reads of one result, and little enough for any viewer to draw. */
export const MAX_RESULT_CHARACTERS = 100_000;
/** The API takes images of 5 MB, which is this much in base64. */
export const MAX_IMAGE_CHARACTERS = 7_000_000;
export const CUT_MARK = '\n… The rest is too long to show.';

export interface Image {
  mimeType: string;
  data: string;
}

export function markdown(text: string): ToolContent[] {
  return text.trim() ? [{ type: 'markdown', text }] : [];
}

export function code(text: string, language?: string): ToolContent[] {
  return text ? [{ type: 'code', text, ...(language && { language }) }] : [];
}

/** The text, or its beginning and a line that says so. */
export function bounded(text: string): string {
  if (text.length <= MAX_RESULT_CHARACTERS) return text;
  return text.slice(0, MAX_RESULT_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '') + CUT_MARK;
}

/** The blocks of a message or a result, either of which may also be a bare string. */
export function blocksOf(content: unknown): Fields[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asFieldsList(content);
}

export function textsOf(blocks: Fields[]): string[] {
  return blocks.filter(({ type }) => type === 'text').map(({ text }) => asText(text));
}

export function imagesOf(blocks: Fields[]): Image[] {
  return blocks
    .filter(({ type }) => type === 'image')
    .map(({ source }) => ({ mimeType: asText(asFields(source).media_type), data: asText(asFields(source).data) }))
    .filter(({ mimeType, data }) => mimeType && data && data.length <= MAX_IMAGE_CHARACTERS);
}

/** A reminder of Claude Code's is closed and has its lines to itself. Any other mention of the tag is someone's text. */
const REMINDER = /^<system-reminder>(?:(?!<system-reminder>).)*?<\/system-reminder>$/gms;

/** Removes what Claude Code adds to a text for the model's eyes only. */
export function withoutReminders(text: string): string {
  const rest = text.replace(REMINDER, '');
  return rest === text ? text : rest.trim();
}

/** What stands between the first `<name>` and the last `</name>`. */
export function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 2, end) : undefined;
}

export function unescapeXml(text: string): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}
