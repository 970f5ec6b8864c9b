import { TandemError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { plainlyQuoted } from '../../model/questions.ts';
import { isSupported, OLDEST_SUPPORTED } from '../install/locate.ts';
import type { Dialog } from '../screen/read-dialog.ts';
import type { Exit } from '../screen/terminal.ts';
import { FIRST_SCREEN_MS, SESSION_START_MS } from '../timing.ts';
import type { ClaudeProcess } from './instance.ts';

const LAST_WORDS_LENGTH = 400;

/** Waits for the input box, through any dialog. False if `signal` aborted or Claude exited first. */
export async function becomeReady(claude: ClaudeProcess, signal: AbortSignal): Promise<boolean> {
  const { terminal } = claude;
  const isOver = (): boolean => signal.aborted || terminal.gone.aborted;
  const shows = await terminal.until(({ box, dialog, status }) => box ?? dialog ?? status, {
    signal,
    timeoutMs: FIRST_SCREEN_MS,
  });
  if (!shows && !isOver()) throw new TandemError('claude-failed', `${claude.path} shows nothing. Run "tandem doctor".`);
  if (!(await claude.input.awaitBox(signal))) return false;

  if (await terminal.until(() => claude.hasStarted(), { signal, timeoutMs: SESSION_START_MS })) return true;
  if (isOver()) return false;
  throw new TandemError(
    'unavailable',
    'Claude Code does not run hooks here, and Tandem needs them. An administrator may have switched them off: see /status and /hooks in "claude".',
  );
}

/** Why Claude is gone, for a prompt that it did not finish. */
export function explainExit(claude: ClaudeProcess, { code, wasKilled }: Exit): TandemError {
  const how = wasKilled || code > 128 ? `was ended by signal ${code - 128}` : `exited with code ${code}`;
  if (claude.hasStarted()) {
    return new TandemError('claude-failed', `Claude Code ${how}. Send a message to go on with the conversation.`);
  }
  if (claude.lastChoice && /\bexit\b/i.test(claude.lastChoice)) {
    return new TandemError(
      'unavailable',
      `You chose ${plainlyQuoted(claude.lastChoice)}, so Claude Code has not started. It asks again at the next message.`,
    );
  }
  const lastWords = oneLine(claude.terminal.screen.frame().lines.join(' ').replace(/─+/g, ''), LAST_WORDS_LENGTH);
  return new TandemError(
    'claude-failed',
    `Claude Code ${how} while starting${lastWords ? `: ${lastWords}` : '.'}\nRun "claude" in this folder, or "tandem doctor", to see why.`,
  );
}

/** The line that says yes, if this is the dialog that asks whether to trust the folder, or a further one. */
export function trustItem({ text, items }: Dialog): number | undefined {
  const index = items.findIndex((item) => /^yes\b.*\b(trust this folder|add it)/i.test(item));
  return index >= 0 && /\btrust\b/i.test(text) ? index : undefined;
}

export function versionProblem(version: string | undefined): TandemError | undefined {
  if (!version || isSupported(version)) return undefined;
  return new TandemError(
    'unavailable',
    `Claude Code ${version} is too old: Tandem needs ${OLDEST_SUPPORTED}. Run "claude update".`,
  );
}
