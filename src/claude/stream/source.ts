import type { Card } from '../../model/cards.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { TranscriptMarker } from '../transcript/decode/entries.ts';

/** `whole`: the text has gone out. `overdue`: the card can wait no longer, and has to say so. */
export type TextState = 'awaited' | 'whole' | 'overdue';

/** Sends out all that has come. `callIds` are the calls that wait, or `undefined` while they are not known. */
export type TextBefore = (callIds: string[] | undefined) => TextState;

/** Where it comes from that Claude has written something or has finished: the mod, or inference. */
export interface Source {
  noteHook(event: HookEvent): void;
  noteMarker(marker: TranscriptMarker): void;
  /** For a wait that begins now. */
  awaitText(kind: Card['kind'], agentId?: string): TextBefore;
}
