import type { ClaudeArguments } from '../claude/arguments.ts';
import type { SessionSpec } from '../model/session.ts';
import type { Approvals } from './approvals.ts';
import type { Audience } from './audience.ts';
import type { Cards } from './cards.ts';
import type { Conversation } from './conversation.ts';
import type { Courier } from './courier.ts';
import type { Dialogs } from './dialogs.ts';
import type { Feed } from './feed.ts';
import type { Interrupter } from './interrupter.ts';
import type { Status } from './status.ts';
import type { Supervisor } from './supervisor.ts';
import type { Switcher } from './switcher.ts';
import type { Turns } from './turns.ts';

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
