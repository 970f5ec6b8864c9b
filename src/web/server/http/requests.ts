import * as z from 'zod/mini';
import { parseJsonIfAny } from '../../../lib/files.ts';
import { MODES } from '../../../model/session.ts';
import type { PageRequest } from '../../protocol.ts';

/** Wider and taller than any screen. */
const MAX_CELLS = 2000;

const cells = z.int().check(z.gte(1), z.lte(MAX_CELLS));
const size = z.object({ cols: cells, rows: cells });
const answers = z.array(z.object({ picked: z.array(z.string()), text: z.optional(z.string()) }));

export const ViewSchema = z.enum(['cards', 'terminal', 'chat']);

const ReplySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('answers'), answers, remember: z.optional(z.enum(['project', 'global'])) }),
  z.object({ type: z.literal('in-chat'), answers: z.optional(answers) }),
  z.object({ type: z.literal('option'), optionId: z.string() }),
  z.object({ type: z.literal('form'), content: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('refuse'), message: z.optional(z.string()) }),
]);

const RequestSchema = z.object({
  id: z.int(),
  command: z.discriminatedUnion('type', [
    z.object({ type: z.literal('send'), messageId: z.string(), text: z.string().check(z.regex(/\S/)) }),
    z.object({ type: z.literal('reply'), cardId: z.string(), reply: ReplySchema }),
    z.object({ type: z.literal('mode'), mode: z.enum(MODES) }),
    z.object({ type: z.literal('view'), view: ViewSchema }),
    z.object({ type: z.literal(['terminal-open', 'terminal-resize']), size }),
    z.object({ type: z.literal('terminal-input'), data: z.string() }),
    z.object({ type: z.literal(['cancel', 'end', 'terminal-close']) }),
  ]),
});

/** The request in a frame, or `undefined` for anything that the page would not send. */
export function parseRequest(frame: string): PageRequest | undefined {
  return RequestSchema.safeParse(parseJsonIfAny(frame)).data;
}
