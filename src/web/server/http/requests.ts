import * as z from 'zod/mini';
import { MODES } from '../../../model/session.ts';
import { BASELINES } from '../../protocol/changes.ts';
import { ATTACHMENT_LIMITS, type HomeCommand, type SessionCommand } from '../../protocol/commands.ts';

/** Wider and taller than any screen. */
const MAX_CELLS = 2000;

const cells = z.int().check(z.gte(1), z.lte(MAX_CELLS));
const size = z.object({ cols: cells, rows: cells });
const answer = { picked: z.array(z.string()), text: z.optional(z.string()) };
const answers = z.array(z.object(answer));
const baseline = z.enum(BASELINES);
const choices = z.partial(z.object({ mode: z.enum(MODES), model: z.string(), effort: z.string() }));
const attachment = z.object({ mimeType: z.string(), data: z.string(), name: z.optional(z.string()) });
const attachments = z.array(attachment).check(z.maxLength(ATTACHMENT_LIMITS.count));
const message = { messageId: z.string(), text: z.string(), attachments: z.optional(attachments) };

export const ViewSchema = z.enum(['cards', 'terminal', 'chat']);

const ReplySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('answers'), answers, remember: z.optional(z.enum(['project', 'global'])) }),
  z.object({ type: z.literal('in-chat') }),
  z.object({ type: z.literal('option'), optionId: z.string() }),
  z.object({ type: z.literal('form'), content: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('refuse'), message: z.optional(z.string()) }),
]);

export const SessionCommandSchema: z.ZodMiniType<SessionCommand> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('send'), ...message }),
  z.object({ type: z.literal('reply'), cardId: z.string(), reply: ReplySchema }),
  z.object({ type: z.literal('choose'), choices }),
  z.object({ type: z.literal('stop-task'), taskId: z.string() }),
  z.object({ type: z.literal('rewind'), recordId: z.string() }),
  z.object({ type: z.literal('view'), view: ViewSchema }),
  z.object({ type: z.literal('looking'), isLooking: z.boolean() }),
  z.object({ type: z.literal(['cancel', 'resume', 'end', 'terminal-close']) }),
  z.object({ type: z.literal(['terminal-open', 'terminal-resize']), size }),
  z.object({ type: z.literal('terminal-input'), data: z.string() }),
  z.object({ type: z.literal('commands') }),
  z.object({ type: z.literal('files'), search: z.string() }),
  z.object({ type: z.literal('changes'), baseline }),
  z.object({ type: z.literal('file-diff'), baseline, path: z.string() }),
]);

const newSession = { folder: z.string(), worktree: z.boolean(), name: z.optional(z.string()), choices };
const pushTarget = z.object({ endpoint: z.string(), keys: z.object({ p256dh: z.string(), auth: z.string() }) });

export const HomeCommandSchema: z.ZodMiniType<HomeCommand> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), ...newSession, ...message }),
  z.object({ type: z.literal('rename'), sessionId: z.string(), name: z.string() }),
  z.object({ type: z.literal(['end-session', 'remove-worktree']), sessionId: z.string() }),
  z.object({ type: z.literal('commands'), folder: z.string() }),
  z.object({ type: z.literal('files'), folder: z.string(), worktree: z.boolean(), search: z.string() }),
  z.object({ type: z.literal('search'), search: z.string() }),
  z.object({ type: z.literal(['folders', 'models', 'stored-answers', 'push-key']) }),
  z.object({
    type: z.literal(['forget', 'restore']),
    answer: z.object({ ...answer, question: z.string(), project: z.optional(z.string()) }),
  }),
  z.object({ type: z.literal('push-on'), target: pushTarget }),
  z.object({ type: z.literal(['push-off', 'push-is-on']), endpoint: z.string() }),
]);
