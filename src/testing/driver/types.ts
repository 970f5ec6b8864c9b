import type { Card } from '../../model/cards.ts';
import type { StopReason } from '../../model/outcomes.ts';
import type { Mode } from '../../model/session.ts';
import type { PublicEvent } from '../../terminal/chat/json-events.ts';
import type { ScriptedModel, ScriptedModelOptions } from '../model/model.ts';
import type { ScratchHome, ScratchHomeOptions } from '../scratch-home.ts';
import type { HookRun } from './hook-runs.ts';

export interface DriverOptions extends Omit<ScratchHomeOptions, 'modelUrl'>, ScriptedModelOptions {
  /** A folder to run in a copy of, with its settings, hooks, skills, plugins and MCP servers. */
  readonly project?: string;
  /** Files to put in the working folder, by relative path. */
  readonly files?: Readonly<Record<string, string>>;
  /** Default `default`, in which Claude asks before edits and commands. */
  readonly mode?: Mode;
  /** Further arguments for Claude Code. */
  readonly claudeArgs?: readonly string[];
  /** How long a wait lasts before it fails. Default 30 s. */
  readonly timeoutMs?: number;
}

export type WaitOptions = Pick<DriverOptions, 'timeoutMs'>;

export type DrivenCard<Kind extends Card['kind'] = Card['kind']> = Extract<Card, { kind: Kind }> & {
  /** What Claude wrote since the last prompt or card, as far as a viewer had it when this card came. */
  readonly textBefore: string;
};

export interface DrivenTurn {
  readonly stopReason: StopReason;
  /** All that Claude wrote in the turn. */
  readonly text: string;
}

/** One session of the real Claude Code on a scripted model. A wait that fails shows its screen and the last events. */
export interface Driver {
  readonly id: string;
  readonly model: ScriptedModel;
  readonly home: ScratchHome;
  /** Every event so far, oldest first, as `tandem log --json` prints them. */
  readonly events: readonly PublicEvent[];
  /** What each command hook has done so far. */
  readonly hooks: readonly HookRun[];
  /** Resolves once Claude has the prompt, or it is queued behind a card or a turn. */
  send(prompt: string): Promise<void>;
  /** The oldest card that has not been given out yet. With `kind`, a card of another kind fails. */
  nextCard<Kind extends Card['kind']>(kind?: Kind, options?: WaitOptions): Promise<DrivenCard<Kind>>;
  /** Takes an option's label, or what `tandem permit allow --input` takes. Resolves with the outcome in words. */
  answer(card: Card, answer: string | object): Promise<string>;
  /** Approves a call or a plan, in the most cautious way. */
  allow(card: Card): Promise<string>;
  deny(card: Card, options?: { message?: string; interrupt?: boolean }): Promise<string>;
  /** The oldest end of a turn that has not been given out yet. Fails if that turn did, or if a card is left open. */
  turnEnd(options?: WaitOptions): Promise<DrivenTurn>;
  cancel(): void;
  /** Claude Code's own screen, as plain text. */
  screen(): Promise<string>;
  /** Ends the session and the model, and deletes the home. It may be called again. */
  dispose(): Promise<void>;
}
