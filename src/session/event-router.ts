import { isDeepStrictEqual } from 'node:util';
import { MOD_SINCE } from '../claude/mod/plugin.ts';
import type { ClaudeEvent, ModAbsence } from '../claude/stream/events.ts';
import { messageOf } from '../lib/errors.ts';
import type { SlashCommand } from '../model/session.ts';
import { addTokens, totalOf } from '../model/tokens.ts';
import type { Answering } from './asking/answering.ts';
import type { ClaudeRunner } from './control/claude-runner.ts';
import type { ModeAndModel } from './control/mode-and-model.ts';
import type { Naming } from './control/naming.ts';
import type { PromptSender } from './control/prompt-sender.ts';
import type { SessionSetup } from './control/session-setup.ts';
import type { EventLog } from './state/event-log.ts';
import type { OpenCards } from './state/open-cards.ts';
import type { Spending } from './state/spending.ts';
import type { Status } from './state/status.ts';
import { folderStatus } from './state/status.ts';
import type { Transcripts } from './state/transcripts.ts';
import type { Messages } from './turn/messages.ts';
import type { Turns } from './turn/turns.ts';

const WHY_NO_MOD: Record<ModAbsence, string> = {
  'too-old': `it needs Claude Code ${MOD_SINCE}`,
  policy: 'a policy forbids it',
  'not-loaded': 'Claude Code has not loaded it, as under a policy or while mods are switched off',
  lost: 'it has stopped',
};

interface Dependencies {
  setup: SessionSetup;
  eventLog: EventLog;
  status: Status;
  cards: OpenCards;
  transcripts: Transcripts;
  messages: Messages;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
  naming: Naming;
  answering: Answering;
  spending: Spending;
  sender: PromptSender;
}

/** Gives each of Claude's events to the part that owns what it tells of. */
export class EventRouter {
  commands: SlashCommand[] | undefined;
  readonly #deps: Dependencies;
  #hasToldOfMod = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  take(event: ClaudeEvent): void {
    const { setup, eventLog, status, cards, transcripts, messages, turns, modeAndModel, naming, sender } = this.#deps;
    if (['text', 'thought', 'tool', 'compaction', 'wait-began'].includes(event.type)) messages.takeCommand();
    switch (event.type) {
      case 'user':
        messages.noteRecorded(event, this.#mayBeTerminals);
        break;
      case 'prompt-accepted':
        messages.noteAccepted(event.text);
        break;
      case 'prompt-rejected':
        this.#rejected(event.words, event.isUnknownCommand);
        break;
      case 'prompt-returned':
        messages.tell(event.messageId, { type: 'returned', setback: { type: 'cancelled' } });
        break;
      case 'prompt-withdrawn':
        messages.noteWithdrawn(event.text);
        break;
      case 'prompt-unrecorded':
        messages.noteUnrecorded();
        break;
      case 'words-due':
        sender.sendWords(event.text, event.isPastPicker);
        break;
      case 'work-began':
        turns.noteWorkBegan();
        break;
      case 'work-stopping':
        turns.stop(event.outcome);
        break;
      case 'work-ended':
        turns.noteWorkEnded(event.outcome);
        break;
      case 'spent':
        if (turns.current) turns.current.tokens = addTokens(turns.current.tokens, event.tokens);
        if (event.contextUsed) status.noteContext({ contextUsed: event.contextUsed });
        this.#deps.spending.addTokens(totalOf(event.tokens));
        break;
      case 'cost':
        this.#deps.spending.noteCost(event.conversationId, event.usd);
        break;
      case 'context-size':
        status.noteContext({ contextSize: event.tokens });
        break;
      case 'wait-began':
        cards.raise(this.#deps.answering.withStoredAnswers(event.card));
        break;
      case 'wait-explained':
        cards.explain(event.cardId, event.explanation, event.isWhole);
        break;
      case 'wait-ended':
        cards.withdraw(event.cardId, event.outcome, event.viewerId);
        break;
      case 'reply-failed':
        cards.retract(event.cardId, event.error);
        break;
      case 'transcript':
        transcripts.follow(event.path, event.bytes);
        break;
      case 'recorded':
        transcripts.noteRecorded(event.bytes, event.running);
        break;
      case 'rewound':
        transcripts.noteRewind(event);
        break;
      case 'titled':
        naming.noteTitle(event.title);
        break;
      case 'mode':
        event.isFromApproval ? modeAndModel.adopt(event.mode) : modeAndModel.noteFooter(event.mode);
        break;
      case 'model':
        modeAndModel.noteModel(event);
        break;
      case 'modes-disabled':
        modeAndModel.disabledModes = event.modes;
        break;
      case 'speed':
        modeAndModel.noteSpeed(event.isFast);
        break;
      case 'moved':
        status.update(folderStatus(setup.spec, event.folder));
        this.#keep(() => setup.noteFolder(event.folder));
        break;
      case 'granted':
        this.#keep(() => setup.noteGranted(event.folders, event.rules));
        break;
      case 'status':
        status.update(event.facts);
        break;
      case 'mod-absent':
        this.#tellOfMod(event.cause);
        break;
      case 'commands':
        if (isDeepStrictEqual(event.commands, this.commands)) return;
        this.commands = event.commands;
        eventLog.add(event);
        break;
      default:
        eventLog.add(event);
        break;
    }
  }

  #keep(save: () => void): void {
    try {
      save();
    } catch (error) {
      this.#deps.eventLog.notice('warning', messageOf(error));
    }
  }

  get #mayBeTerminals(): boolean {
    return this.#deps.runner.claude?.process.keyboard.strokes !== 0;
  }

  #rejected(words: string, isUnknownCommand: boolean): void {
    const { messages, sender } = this.#deps;
    const id = messages.rejectedBy(words, this.#mayBeTerminals);
    if (id && !(isUnknownCommand && sender.resendAsText(id)))
      messages.tell(id, { type: 'returned', setback: { type: 'rejected', words } });
  }

  #tellOfMod(cause: ModAbsence): void {
    if (this.#hasToldOfMod) return;
    this.#hasToldOfMod = true;
    const text = `Tandem runs without its mod, because ${WHY_NO_MOD[cause]}. Text comes a message at a time, cost shows only once Claude has exited, and stopping one task or rewinding needs "tandem attach".`;
    this.#deps.eventLog.add({ type: 'notice', level: 'info', text, isModAbsent: true });
  }
}
