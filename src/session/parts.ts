import type { ClaudeArguments } from '../claude/process/arguments.ts';
import type { SessionSpec } from '../model/session.ts';
import type { Approvals } from './asking/approvals.ts';
import type { Cards } from './asking/cards.ts';
import type { Dialogs } from './asking/dialogs.ts';
import type { Interrupter } from './control/cancel.ts';
import type { Supervisor } from './control/claude-runner.ts';
import type { Switcher } from './control/mode-and-model.ts';
import type { Courier } from './control/prompt-sender.ts';
import type { Conversation } from './conversation/conversation.ts';
import type { Feed } from './state/event-log.ts';
import type { Status } from './state/status.ts';
import type { Audience } from './state/viewers.ts';
import type { Turns } from './turn/turns.ts';

/** The parts of one live session, as they see each other. `Session` makes them, in this order. */
export interface SessionParts {
  readonly spec: SessionSpec;
  /** The user's own arguments for Claude. */
  readonly given: ClaudeArguments;
  /** For files that last as long as the session's host. */
  readonly folder: string;
  readonly feed: Feed;
  readonly audience: Audience;
  readonly cards: Cards;
  readonly status: Status;
  readonly conversation: Conversation;
  readonly turns: Turns;
  readonly switcher: Switcher;
  readonly supervisor: Supervisor;
  readonly courier: Courier;
  readonly approvals: Approvals;
  readonly dialogs: Dialogs;
  readonly interrupter: Interrupter;
}
