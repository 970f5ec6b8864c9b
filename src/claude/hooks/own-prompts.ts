import type { HookOf } from './payloads.ts';

/** How Claude Code's own prompts begin, for as long as it does not name their `source`. */
const OWN_OPENING =
  /^\s*(<(task-notification|cross-session-message|agent-message|teammate-message|channel)[ >]|Your \S+ usage limit has reset\. Continue )/;
/** A Stop hook has only the beginning of a long scheduled prompt. */
const CUT_MARK = /…? ?\[\+\d+ chars\]$/;

/** Tells the prompts that Claude gives itself from a person's. */
export class OwnPrompts {
  #scheduled: string[] = [];

  /** A scheduled prompt arrives looking as if it were typed, but the Stop before it has listed it. */
  noteSchedules({ session_crons }: Pick<HookOf<'Stop'>, 'session_crons'>): void {
    this.#scheduled = session_crons.map(({ prompt }) => prompt);
  }

  /** A schedule that was stored before Claude's first turn is not known here. Its record is the last word. */
  isSelfStarted({ prompt, source }: Pick<HookOf<'UserPromptSubmit'>, 'prompt' | 'source'>): boolean {
    if (source) return source !== 'user' && source !== 'sdk';
    const isScheduled = (listed: string): boolean =>
      CUT_MARK.test(listed) ? prompt.startsWith(listed.replace(CUT_MARK, '')) : prompt === listed;
    return OWN_OPENING.test(prompt) || this.#scheduled.some(isScheduled);
  }
}
