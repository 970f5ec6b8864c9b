import { OlderHostError } from '../../../host/channel.ts';
import { messageReceipt } from '../../../host/client/connect.ts';
import type { Viewer } from '../../../host/client/viewer.ts';
import { hasCode, TandemError } from '../../../lib/errors.ts';
import type { Prompt } from '../../../model/prompt.ts';
import type { Message } from '../../protocol/commands.ts';

/** A page asks only about the few messages that it shows as waiting. */
const REMEMBERED = 1000;

const UNSURE = 'Tandem cannot tell whether Claude got this, so look at the conversation before you send it again.';

interface Delivery {
  sessionId: string;
  receipt: Promise<void>;
}

/** Knows what came of each message, for a page that dropped off meanwhile, and also once the session has ended. */
export class Deliveries {
  readonly #byId = new Map<string, Promise<Delivery>>();

  /** `reach` finds the session's viewer and gives it to `steer`. Resolves with the session's id once that has the message. */
  async hand(
    message: Message,
    reach: (steer: (viewer: Viewer) => Promise<Delivery>) => Promise<Delivery>,
  ): Promise<string> {
    const { messageId } = message;
    const steer = async (viewer: Viewer): Promise<Delivery> => {
      await viewer.steer(promptOf(message), messageId);
      return deliveryOf(viewer.status.id, messageId);
    };
    return (await this.#once(messageId, () => reach(steer))).sessionId;
  }

  /** Resolves once Claude has the message, and rejects if it never will. */
  async receipt(sessionId: string, messageId: string): Promise<void> {
    await (await this.#once(messageId, async () => deliveryOf(sessionId, messageId, false))).receipt;
  }

  #once(messageId: string, deliver: () => Promise<Delivery>): Promise<Delivery> {
    const delivery = this.#byId.get(messageId) ?? deliver();
    this.#byId.set(messageId, delivery);
    const [oldest = ''] = this.#byId.keys();
    if (this.#byId.size > REMEMBERED) this.#byId.delete(oldest);
    return delivery;
  }
}

export function promptOf({ text, images = [] }: Message): Prompt {
  const words: Prompt = text.trim() ? [{ type: 'text', text }] : [];
  return [...words, ...images.map((image) => ({ type: 'image' as const, ...image }))];
}

/** An older host keeps no receipts, so there a message counts as delivered once it `wasHanded` over. */
function deliveryOf(sessionId: string, messageId: string, wasHanded = true): Delivery {
  const receipt = messageReceipt(sessionId, messageId).catch((error: unknown) => {
    if (error instanceof OlderHostError && wasHanded) return;
    const isUnknown = error instanceof OlderHostError || hasCode(error, 'not-found', 'host-lost');
    throw isUnknown ? new TandemError('unavailable', UNSURE) : error;
  });
  // No page may ever ask.
  receipt.catch(() => undefined);
  return { sessionId, receipt };
}
