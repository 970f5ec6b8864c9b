import type { TranscriptMarker } from '../../claude/transcript/decode/entries.ts';
import type { SessionParts } from '../parts.ts';
import { apiErrorOutcome } from '../turn/outcomes.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';

/** Gives what the transcript says about the run itself to the part that it concerns. */
export function routeMarker(
  { conversation, courier, dialogs, status, turns }: SessionParts,
  marker: TranscriptMarker,
): void {
  const { usage } = status.current;
  switch (marker.type) {
    case 'turn-over': {
      const isMoreComing = marker.subagents > 0 || conversation.isMoreComing || courier.isSteering;
      turns.tell({ type: 'recorded', outcome: END_TURN, isMoreComing });
      break;
    }
    case 'api-error': {
      // A subagent works on, and may have a card open. Its report starts the main conversation again.
      const isMoreComing = conversation.hasBackgroundSubagent;
      const outcome = apiErrorOutcome(marker.kind, marker.message);
      if (isMoreComing || 'stopReason' in outcome) conversation.notice('warning', marker.message);
      turns.tell({ type: 'recorded', outcome, isMoreComing });
      break;
    }
    case 'interrupted':
      turns.tell({ type: 'stop', outcome: CANCELLED });
      break;
    case 'command-unknown':
    case 'command-over':
      if (marker.type === 'command-unknown' && courier.resendAsText()) break;
      if (dialogs.isCommand) turns.tell({ type: 'stop', outcome: END_TURN });
      break;
    case 'title':
      status.update({ title: marker.title });
      break;
    case 'context-used':
      if (usage) status.update({ usage: { ...usage, contextUsed: marker.tokens } });
      break;
  }
}
