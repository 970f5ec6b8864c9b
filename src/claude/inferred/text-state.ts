import type { Card } from '../../model/cards.ts';
import { CARD_LIMIT_MS, EXPLAINED_CARD_LIMIT_MS, RECORD_DUE_MS, RECORD_STALLED_MS } from '../timing.ts';

/** What is known of the text before a wait. Times are on the clock of `awakeNow`. */
export interface TextFacts {
  kind: Card['kind'];
  since: number;
  /** The transcript has the call itself, and so all that came before it. The end of the file is no such sign. */
  isRecorded: boolean;
  /** The display hook's last flush. If no call had come by then, it may be of an attempt that Claude discarded. */
  streamEnd: { at: number; isAfterCall: boolean } | undefined;
}

/** `displayed`: no record is coming, and the display hook has the whole text. `overdue`: it has what there is so far. */
export function textState(facts: TextFacts, now: number): 'awaited' | 'recorded' | 'displayed' | 'overdue' {
  const { kind, since, isRecorded, streamEnd } = facts;
  const isExplained = kind === 'question' || kind === 'plan';
  // A permission's dialog can hold up the record. That of a question or a plan does not, and theirs has the thinking.
  const patience = streamEnd?.isAfterCall && !isExplained ? RECORD_DUE_MS : RECORD_STALLED_MS;
  if (isRecorded) return 'recorded';
  if (streamEnd && now - streamEnd.at >= patience) return 'displayed';
  return now - since < (isExplained ? EXPLAINED_CARD_LIMIT_MS : CARD_LIMIT_MS) ? 'awaited' : 'overdue';
}
