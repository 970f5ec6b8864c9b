import type { ToolCallContent } from '@agentclientprotocol/sdk';
import type { ToolContent } from '../model/tools.ts';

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

/** The fence is longer than any run of backticks inside, so that the text cannot close it. */
export function codeBlock(text: string, language = ''): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}

/** Plain text for a Markdown view. It is fenced where it would be reflowed or read as markup, and never escaped. */
export function plainText(text: string): string {
  return /[\n<*\\]|\]\(|__/.test(text) ? codeBlock(text) : text;
}
