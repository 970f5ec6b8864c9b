import { isTaskTool } from '../../claude/tools/tasks.ts';
import type { Attempt } from '../conversation/calls.ts';
import type { Conversation } from '../conversation/conversation.ts';

/** A call's record is written when the API stream ends, which can be many seconds after its hooks. */
const DRAIN_TIMEOUT_MS = 60_000;
/** A PermissionRequest can overtake its PreToolUse, but only by a moment. */
const OVERTAKE_MS = 300;
/** Past this its PreToolUse is lost, and the card goes up without the call's id. */
const ANNOUNCE_TIMEOUT_MS = 5000;
/** The watcher is told of a write a little late, and someone is waiting for this one. */
const READ_AGAIN_MS = 10;

/** The id of the call that a PermissionRequest is about. No other request can be matched to it after this. */
export async function identifyCall(
  { calls }: Conversation,
  attempt: Attempt,
  signal: AbortSignal,
): Promise<string | undefined> {
  let claimed: string | undefined;
  const claim = (exactly: boolean): string | undefined => {
    if (claimed) return claimed;
    claimed = calls.match(attempt, exactly);
    if (claimed) calls.advance(claimed, 'asking');
    return claimed;
  };
  return (
    (await calls.changed.until(() => claim(true), { timeoutMs: OVERTAKE_MS, signal })) ??
    calls.changed.until(() => claim(false), { timeoutMs: ANNOUNCE_TIMEOUT_MS, signal })
  );
}

/**
 * Reads the transcript until these calls' own records are in it, and so sends all that Claude wrote before them.
 * Reading to the end of the file is not enough. False on giving up.
 */
export async function drainUntilRecorded(
  conversation: Conversation,
  callIds: string[],
  signal: AbortSignal,
): Promise<boolean> {
  const { calls, transcripts } = conversation;
  const awaited = callIds.filter((id) => calls.stageOf(id) && !isTaskTool(calls.attemptOf(id)?.name ?? ''));
  const reading = setInterval(() => transcripts.read(), READ_AGAIN_MS);
  try {
    transcripts.read();
    const isRecorded = (): boolean => awaited.every((id) => calls.get(id));
    return !!(await calls.changed.until(isRecorded, { timeoutMs: DRAIN_TIMEOUT_MS, signal }));
  } finally {
    clearInterval(reading);
  }
}
