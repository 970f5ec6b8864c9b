import type { ToolCallContent } from '@agentclientprotocol/sdk/unstable';
import { codeBlock, oneLine } from '../../lib/text.ts';
import type { ToolContent } from '../../model/tools.ts';

/** What a narrow editor panel shows of a call's title. */
const VISIBLE_TITLE_CHARACTERS = 60;
const MAX_OUTCOME_CHARACTERS = 120;

export function textContent(text: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

export function toolContent(content: ToolContent): ToolCallContent {
  switch (content.type) {
    case 'markdown':
      return textContent(content.text);
    case 'code':
      return textContent(codeBlock(content.text, content.language));
    case 'diff':
      return { type: 'diff', path: content.path, oldText: content.oldText, newText: content.newText };
    case 'image':
      return { type: 'content', content: { type: 'image', mimeType: content.mimeType, data: content.data } };
  }
}

/** Plain text for a Markdown view. It is fenced where it would be reflowed or read as markup, and never escaped. */
export function plainText(text: string): string {
  return /[\n<*\\]|\]\(|__/.test(text) ? codeBlock(text) : text;
}

/** Whether a title is sure to be read whole, so that the content need not repeat it. */
export function fitsTitle(text: string): boolean {
  return text === oneLine(text, VISIBLE_TITLE_CHARACTERS);
}

/** The title of a row that has been answered. Editors fold a finished row, so the answer must be within sight. */
export function withOutcome(title: string, outcome: string): string {
  const said = oneLine(outcome, MAX_OUTCOME_CHARACTERS);
  if (outcome.includes(title)) return said;
  const room = Math.max(VISIBLE_TITLE_CHARACTERS / 2, VISIBLE_TITLE_CHARACTERS - said.length);
  return `${oneLine(title, room)} → ${said}`;
}
