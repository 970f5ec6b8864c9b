import { awakeNow } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import { CANCELLED, END_TURN, REWOUND, wasCutShort } from '../../model/outcomes.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { Emit, Source, TextBefore } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { apiErrorOutcome, type TranscriptMarker } from '../transcript/decode/entries.ts';
import { DisplayedText, textState } from './displayed-text.ts';

interface Dependencies {
  output: Output;
  work: Work;
  emit: Emit;
  /** Whether Claude will start again by itself once this turn is over. */
  isMoreComing(): boolean;
  /** Whether a hook of the user's may keep a prompt from the model after Claude has announced it. */
  mayBlockPrompts(): boolean;
}

/** Works out from hooks and the transcript what the mod would have told. Text comes a message at a time. */
export class InferredSource implements Source {
  readonly #deps: Dependencies;
  readonly #displayed = new DisplayedText();
  /** A prompt that comes now is only queued. */
  #isInTurn = false;
  /** A turn has begun whose prompt is not recorded yet, so what a record says of an end is about the one before. */
  #awaitsPrompt = false;
  /** What starts Claude after a stop, such as a queued message, has no hook, and its record is still to come. */
  #followsStop = false;

  constructor(deps: Dependencies) {
    const { output, work } = deps;
    this.#deps = deps;
    work.ended.on((outcome) => {
      // On a full disk this is all that there is of the reply.
      if (!wasCutShort(outcome) && this.#isInTurn) this.#displayed.showIn(output);
      this.#displayed.beginRequest();
      this.#isInTurn = !wasCutShort(outcome) && output.queued.length > 0;
      this.#awaitsPrompt = false;
    });
  }

  notePromptRecorded(isCommand: boolean): void {
    this.#awaitsPrompt = false;
    this.#followsStop = false;
    // A queued message begins its turn with no hook.
    this.#isInTurn ||= !isCommand;
  }

  noteHook(event: HookEvent): void {
    const { work } = this.#deps;
    switch (event.type) {
      case 'prompted':
        this.#prompted(event.prompt, event.isOwn);
        break;
      case 'streamed':
        this.#displayed.add(event);
        break;
      case 'call-announced':
        if (event.attempt.agentId) return;
        this.#displayed.noteCall();
        work.tell({ type: 'progress' });
        break;
      case 'calls-ended':
        if (event.agentId) return;
        this.#displayed.beginRequest();
        this.#followsStop = false;
        // After a stream that failed, Claude goes on with the calls that it had.
        if (work.phase === 'stopping') work.tell({ type: 'progress' });
        return;
      case 'stopped':
        this.#displayed.noteStop();
        this.#followsStop = true;
        work.tell({ type: 'stop', outcome: END_TURN });
        break;
      case 'failed':
        work.tell({ type: 'stop', outcome: apiErrorOutcome(event.kind, event.message) });
        break;
    }
  }

  noteMarker(marker: TranscriptMarker): void {
    const { output, work, emit, isMoreComing } = this.#deps;
    switch (marker.type) {
      case 'self-started':
        this.#awaitsPrompt = false;
        this.#followsStop = false;
        // A teammate's message starts Claude with no hook.
        if (!work.isOn || work.phase === 'background') work.tell({ type: 'progress' });
        return;
      case 'turn-over':
        if (work.phase === 'stopping') this.#isInTurn = output.queued.length > 0;
        output.cutOff();
        work.tell({ type: 'recorded', outcome: END_TURN, isMoreComing: marker.subagents > 0 || isMoreComing() });
        break;
      case 'api-error': {
        if (this.#awaitsPrompt) return;
        const outcome = apiErrorOutcome(marker.kind, marker.message);
        const endsWork = work.phase === 'stopping' && !output.awaitsSubagent;
        if (!endsWork || 'stopReason' in outcome) emit({ type: 'notice', level: 'warning', text: marker.message });
        this.#displayed.beginRequest();
        work.tell({ type: 'recorded', outcome, isMoreComing: output.awaitsSubagent });
        break;
      }
      case 'interrupted':
        if (!this.#awaitsPrompt) work.tell({ type: 'stop', outcome: CANCELLED });
        return;
      case 'context-used':
        emit({ type: 'model', model: marker.model, effort: marker.effort });
        emit({ type: 'spent', tokens: marker.spent, contextUsed: marker.tokens });
        break;
      case 'subagent-spent':
        emit({ type: 'spent', tokens: marker.tokens });
        break;
      case 'rewound':
        emit({ type: 'notice', level: 'info', text: REWOUND });
        emit(marker);
        break;
    }
  }

  awaitText(kind: Card['kind'], agentId?: string): TextBefore {
    const { output } = this.#deps;
    const since = awakeNow();
    return (callIds) => {
      output.read();
      const isRecorded = !!callIds?.every((id) => output.calls.isOut(id));
      // The display hook leaves out what subagents write.
      const streamEnd = callIds && !agentId ? this.#displayed.streamEnd : undefined;
      const facts = { since, isRecorded, lacksPrompt: this.#awaitsPrompt || this.#followsStop, streamEnd };
      const state = textState({ kind: callIds ? kind : 'permission', ...facts }, awakeNow());
      if (!agentId && (state === 'displayed' || state === 'overdue')) this.#displayed.showIn(output);
      return state === 'recorded' || state === 'displayed' ? 'whole' : state;
    };
  }

  #prompted(text: string, isOwn: boolean): void {
    const { output, work, emit, mayBlockPrompts } = this.#deps;
    let beginsTurn = !this.#isInTurn;
    // What was written before this prompt is about an earlier turn.
    output.read();
    const { state } = work;
    if (state.phase === 'stopping' && !state.isFromRecord && 'error' in state.outcome && output.queued.length === 0) {
      // The hook of an API error has ended that turn, and its record is too late to tell of it.
      emit({ type: 'notice', level: 'warning', text: state.outcome.error.message });
      beginsTurn = true;
    }
    work.tell({ type: work.isOn ? 'submitted' : 'progress' });
    this.#isInTurn = true;
    if (!beginsTurn) return;
    this.#awaitsPrompt = true;
    this.#displayed.beginRequest();
    // The record can be as late as the first output.
    if (!isOwn && !mayBlockPrompts()) emit({ type: 'prompt-accepted', text });
  }
}
