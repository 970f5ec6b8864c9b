import type { TranscriptMarker } from '../../claude/transcript/decode/entries.ts';
import { addTokens } from '../../model/tokens.ts';
import type { Background } from '../control/background.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';
import { apiErrorOutcome } from '../turn/outcomes.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';

interface Uses {
  status: Status;
  background: Pick<Background, 'noteEnd'>;
  conversation: Conversation;
  turns: Turns;
  sender: PromptSender;
}

/** Gives what the transcript says about the run itself to the part that it concerns. */
export function routeMarkers(uses: Uses): void {
  const { conversation, turns } = uses;
  conversation.markers.on((marker) => route(uses, marker));
  conversation.promptRecorded.on(() => {
    if (turns.current && !turns.current.isUnsent) turns.current.isRecorded = true;
  });
}

function route({ background, conversation, sender, status, turns }: Uses, marker: TranscriptMarker): void {
  const turn = turns.current;
  const { usage } = status.current;
  // A turn that a viewer began can get the last records of one that was cut short before it.
  const isOfEarlierTurn = !!turn && !turn.isRecorded && (turn.isUnsent || conversation.awaitsEcho);
  switch (marker.type) {
    case 'turn-over': {
      const isMoreComing =
        marker.subagents > 0 || conversation.awaitsEcho || conversation.hasBackgroundSubagent || sender.isSteering;
      turns.tell({ type: 'recorded', outcome: END_TURN, isMoreComing });
      break;
    }
    case 'api-error': {
      if (isOfEarlierTurn) break;
      // A subagent works on, and its report starts the main conversation again.
      const isMoreComing = conversation.hasBackgroundSubagent;
      const outcome = apiErrorOutcome(marker.kind, marker.message);
      const endsTurn = turns.phase === 'stopping' && !isMoreComing;
      if (!endsTurn || 'stopReason' in outcome) conversation.notice('warning', marker.message);
      turns.tell({ type: 'recorded', outcome, isMoreComing });
      break;
    }
    case 'interrupted':
      if (!isOfEarlierTurn) turns.tell({ type: 'stop', outcome: CANCELLED });
      break;
    case 'queued':
      if (turn && turn.unqueued > 0) turn.unqueued--;
      break;
    case 'command-unknown':
    case 'command-over':
      if (marker.type === 'command-unknown' && sender.resendAsText()) break;
      if (turn?.isCommand) turns.tell({ type: 'stop', outcome: END_TURN });
      break;
    case 'task-over':
      background.noteEnd(marker.taskId);
      break;
    case 'title':
      status.update({ title: marker.title });
      break;
    case 'context-used':
      if (turn) turn.tokens = addTokens(turn.tokens, marker.spent);
      if (usage) status.update({ usage: { ...usage, contextUsed: marker.tokens } });
      break;
  }
}
