import type { SessionConfigOption } from '@agentclientprotocol/sdk';
import type { Card } from './card.ts';
import { IS_THOROUGH } from './paths.ts';
import type { Session } from './session.ts';

/** For `describe.each(PROFILES)('in a %s client', (profile) => …)`. Every other test has the bare one by default. */
export const PROFILES = IS_THOROUGH ? (['bare', 'zed', '0.4.5'] as const) : (['zed', '0.4.5'] as const);

/** An `onCard` that allows each call once. */
export function allow(card: Card) {
  card.choose('allow_once');
}

/** What the user's messages show as. */
export function userText(session: Session, span?: Parameters<Session['text']>[0]) {
  return session
    .updates('user_message_chunk', span)
    .map(({ content }) => (content.type === 'text' ? content.text : `[${content.type}]`))
    .join('');
}

/** The texts that a tool call or a card shows. */
export function shownText(call: { content?: unknown[] | null } | undefined) {
  const parts = (call?.content ?? []) as { content?: { text?: string } }[];
  return parts.map(({ content }) => content?.text ?? '').join('\n');
}

/** A config option as the editor has it now, with its values as a flat list. */
export function picker(session: Session, id: string) {
  const options: SessionConfigOption[] | null | undefined =
    session.updates('config_option_update').at(-1)?.configOptions ?? session.info.configOptions;
  const option = options?.find((each) => each.id === id);
  if (option?.type !== 'select') return undefined;
  return { ...option, values: option.options.flatMap((each) => ('value' in each ? each.value : [])) };
}
