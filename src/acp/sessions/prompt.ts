import type { ContentBlock } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod/mini';
import { invalidInput } from '../../lib/errors.ts';
import type { Prompt, PromptPart } from '../../model/prompt.ts';

const located = { uri: z.string(), mimeType: z.nullish(z.string()) };

/** The SDK checks the blocks of a prompt, but not those of an extension. */
export const SteeringRequest = z.object({
  sessionId: z.string(),
  prompt: z.array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('resource_link'), uri: z.string(), name: z.string() }),
      z.object({ type: z.literal('image'), mimeType: z.string(), data: z.string() }),
      z.object({
        type: z.literal('resource'),
        resource: z.union([z.object({ ...located, text: z.string() }), z.object({ ...located, blob: z.string() })]),
      }),
    ]),
  ),
});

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
      throw invalidInput('Claude Code takes no audio. Send the message without it.');
  }
}
