import type { PermissionOption, RequestPermissionResponse, ToolCall } from '@agentclientprotocol/sdk/unstable';
import type { Reply } from '../../model/cards.ts';
import { plainText, textContent, withOutcome } from '../updates/content.ts';
import { type Asking, closingWords, requestWhileOpen } from './asking.ts';

export const NONE_FIT = 'none-fit';

/** What one `session/request_permission` shows. */
export interface Menu {
  toolCall: ToolCall;
  options: PermissionOption[];
  /** The title that the menu's row keeps after a press, for buttons whose name would not tell what happened. */
  titlesAfter?: Map<string, string | undefined>;
}

/** One of the menu's buttons; a reply to the whole card, learned some other way; or no answer from this client. */
export type Press = { optionId: string } | { reply: Reply } | undefined;

/**
 * The seam for a client that needs more than ACP carries. Every menu of every card goes through the one function of
 * this type that `serveAcp` hands down, so a wrapper around `showMenu` can change a menu, show it again under another
 * `toolCallId`, or answer with a `reply` of its own.
 */
export type ShowMenu = (asking: Asking, menu: Menu) => Promise<Press>;

/** What a press came to. `caption` says so in plain words, where that is not what the button says. */
export interface Verdict<Result> {
  result: Result;
  caption?: string;
}

export const showMenu: ShowMenu = (asking, menu) =>
  showAndJudge(asking, menu, async ({ optionId }) => ({ result: { optionId } }));

/** The only place that sends `session/request_permission`. The menu stays open while `judge` reads the press. */
export async function showAndJudge<Result>(
  asking: Asking,
  { toolCall, options, titlesAfter }: Menu,
  judge: (pressed: PermissionOption) => Promise<Verdict<Result>>,
): Promise<Result | undefined> {
  const { card, client, sessionId, calls, signal, send, turn } = asking;
  if (signal.aborted) return undefined;
  const { toolCallId, content = [] } = toolCall;
  // A call that Claude did not make exists for this menu alone, and ends with it.
  const isOurs = !('call' in card) || card.call.id !== toolCallId;
  const end = (status: 'completed' | 'failed', outcome: string, title = withOutcome(toolCall.title, outcome)): void => {
    const told = [...content, textContent(plainText(`→ ${outcome}`))];
    if (isOurs) send(calls.end(toolCallId, { status, title, content: told }));
  };
  const withdraw = (): void => end('completed', closingWords(signal));
  const pressedIn = ({ outcome }: RequestPermissionResponse): PermissionOption | undefined =>
    options.find(({ optionId }) => outcome.outcome === 'selected' && optionId === outcome.optionId);

  send(calls.showCard(toolCall));
  signal.addEventListener('abort', withdraw);
  const response = await requestWhileOpen(
    asking,
    (withdrawal) => client.rpc.request('session/request_permission', { sessionId, toolCall, options }, withdrawal),
    (given) => {
      if (given.outcome.outcome !== 'selected') return 'dismissal';
      return pressedIn(given)?.kind === 'reject_once' ? 'refusal' : 'answer';
    },
  );
  // The outcome `cancelled` says that the turn is cancelled, and CodeCompanion's Cancel sends nothing more. A question needs no
  // such end, as Claude can ask it in text.
  if (response?.outcome.outcome === 'cancelled' && card.kind !== 'question' && !signal.aborted && turn.isRunning())
    turn.cancel();
  const pressed = response && pressedIn(response);
  const verdict = pressed && (await judge(pressed));
  signal.removeEventListener('abort', withdraw);

  if (!pressed || !verdict) end('failed', 'Not answered here.');
  else if (verdict.caption) end('completed', verdict.caption);
  else end('completed', pressed.name, titlesAfter?.get(pressed.optionId));
  return verdict?.result;
}

/** A button with what pressing it means. */
export interface Button<Meaning> extends PermissionOption {
  means: Meaning;
  /** See `Menu.titlesAfter`. */
  titleAfter?: string;
}

/** Shows the buttons, and gives the meaning of the one pressed or the reply that came instead. */
export async function choose<Meaning>(
  show: ShowMenu,
  asking: Asking,
  toolCall: ToolCall,
  buttons: Button<Meaning>[],
): Promise<Meaning | Reply | undefined> {
  const options = buttons.map(({ optionId, name, kind }) => ({ optionId, name, kind }));
  const titlesAfter = new Map(buttons.map(({ optionId, titleAfter }) => [optionId, titleAfter]));
  const press = await show(asking, { toolCall, options, titlesAfter });
  if (press && 'reply' in press) return press.reply;
  return buttons.find(({ optionId }) => optionId === press?.optionId)?.means;
}

/**
 * Many clients press an `allow_once` unasked, most the first and some the last. So real choices stand between two that
 * answer nothing. That several share one kind also keeps Paseo's auto-accept away.
 */
export function betweenHarmless<Meaning>(
  choices: Button<Meaning>[],
  firstName: string,
  inChat: Extract<Reply, { type: 'in-chat' }> = { type: 'in-chat' },
): Button<Meaning | Reply>[] {
  return [
    { optionId: 'in-chat', name: firstName, kind: 'allow_once', means: inChat },
    ...choices,
    { optionId: NONE_FIT, name: 'None of these', kind: 'allow_once', means: { ...inChat, noneFit: true } },
  ];
}
