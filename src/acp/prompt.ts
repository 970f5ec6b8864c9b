import type { ContentBlock } from '@agentclientprotocol/sdk';
import { TandemError } from '../lib/errors.ts';
import type { Prompt, PromptPart } from '../model/prompt.ts';

export function promptFrom(blocks: ContentBlock[]): Prompt {
  return blocks.map(partFrom);
}

function partFrom(block: ContentBlock): PromptPart {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'resource_link':
      return { type: 'link', uri: block.uri, name: block.name };
    case 'image':
      return { type: 'image', mimeType: block.mimeType, data: block.data };
    case 'resource': {
      const { resource } = block;
      const { uri } = resource;
      const mimeType = resource.mimeType ?? undefined;
      return 'text' in resource
        ? { type: 'attachment', uri, mimeType, content: resource.text, encoding: 'utf8' }
        : { type: 'attachment', uri, mimeType, content: resource.blob, encoding: 'base64' };
    }
    case 'audio':
      throw new TandemError('invalid-input', 'Claude Code takes no audio. Send the message without it.');
  }
}
