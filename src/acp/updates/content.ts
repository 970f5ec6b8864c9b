import type { ToolCallContent } from '@agentclientprotocol/sdk';
import { codeBlock } from '../../lib/text.ts';
import type { ToolContent } from '../../model/tools.ts';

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
