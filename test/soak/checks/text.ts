import { type Call, type Item, isReplay, type Message, mainMessages, type View, wasKilled } from '../record.ts';
import { LABEL, NAME } from '../words.ts';
import { check, difference } from './fault.ts';

const SAYS_DISCARDED = /discard/i;
const NAMES_THE_MOD = /\bmods?\b/i;
/** From a label up to the next one that differs. */
const PASSAGE = new RegExp(`(${LABEL.source})(?:\\1|(?!${LABEL.source}).)*`, 'gs');

/** Whether a viewer must show all of a message: nothing could cut it short, or Claude has kept it all the same. */
function isOwed({ round, isFaulted, isKept }: Message, view: View) {
  if (isFaulted) return false;
  return !round.disruptedBy || (isKept && (isReplay(view) || !wasKilled(round)));
}

/** Each character, thought and call shows once. A message that is owed shows whole, and of any other the start may. */
export function checkText(messages: Message[], view: View) {
  const shown = passagesIn(view.items);
  for (const message of messages) {
    const isDue = isOwed(message, view);
    for (const { label, text } of message.passages) {
      const [seen = '', again] = shown.filter((passage) => passage.label === label).map(({ text }) => text);
      check(again === undefined, 'text', `${view.name} shows ${label} twice, or in two places`);
      const isRight = isDue ? seen === text : text.startsWith(seen);
      check(isRight, 'text', () => `${view.name} shows ${label} ${difference(seen, text)}`);
      if (message.isDiscarded && seen) checkDiscardIsNamed(label, view);
    }
    for (const name of message.order.filter((name) => /[hc]\d+z$/.test(name))) {
      const times = view.items.filter(({ type, text }) =>
        type === 'thought' ? text.includes(name) : type === 'call' && text === name,
      );
      check(times.length === 1 || (!times[0] && !isDue), 'text', `${view.name} shows ${name} ${times.length} times`);
    }
  }
}

/**
 * Prompts and text show in the order in which the model had them. So do thoughts and calls, except live without the
 * mod, where a dialog can hold their record up.
 */
export function checkOrder(messages: Message[], view: View, hasMod: boolean) {
  const said = view.items.filter(({ type }) => type !== 'notice' && type !== 'returned');
  const shown = [...new Set(said.flatMap(({ text }) => text.match(NAME) ?? []))];
  const compare = (kind: 'order' | 'mod', names: RegExp) => {
    const right = messages.flatMap(({ order }) => order).filter((name) => names.test(name) && shown.includes(name));
    const [seen, expected] = [shown.filter((name) => right.includes(name)).join(' '), right.join(' ')];
    check(seen === expected, kind, () => `${view.name} has the wrong order ${difference(seen, expected)}`);
  };
  compare('order', /[mp]\d+z$/);
  if (hasMod || isReplay(view)) compare(isReplay(view) ? 'order' : 'mod', /./);
}

/** What the model wrote before a call is on show before the call's card. */
export function checkTextBefore({ id, message, explanation, card }: Call, itemsBeforeCard: Item[]) {
  const said = mainMessages(message.round);
  const earlier = message.round.disruptedBy ? [] : said.slice(0, said.indexOf(message));
  const due = earlier.filter(({ isFaulted }) => !isFaulted).flatMap(({ passages }) => passages);
  if (explanation && !card?.saysStillWriting) due.push(explanation);
  const shown = passagesIn(itemsBeforeCard);
  for (const { label, text } of due) {
    const seen = shown.find((passage) => passage.label === label)?.text ?? '';
    check(seen === text, 'card before its text', () => `${id} came with ${label} ${difference(seen, text)}`);
  }
}

/** The end of what an agent has written is on its card, or came before it. */
export function checkAgentText({ id, explanation, message, card }: Call, wire: string) {
  if (!explanation || card?.saysStillWriting) return;
  const endings = message.passages.map(({ text }) => text.slice(text.lastIndexOf('\n') + 1).slice(-40));
  const isShown = endings.some((ending) => wire.includes(ending));
  check(isShown, 'card before its text', `${id} lacks its agent's words`);
}

/** A session says that Tandem's mod is missing if it is, and at most once for each Claude that it has started. */
export function checkModNotice({ name, items }: View, hasMod: boolean, starts: number) {
  const notices = items.filter(({ type, text }) => type === 'notice' && NAMES_THE_MOD.test(text));
  const isRight = hasMod ? notices.length === 0 : notices.length > 0 && notices.length <= starts;
  check(isRight, 'mod', `with mods ${hasMod ? 'on' : 'off'}, ${name} says this of the mod: ${JSON.stringify(notices)}`);
}

function checkDiscardIsNamed(label: string, { name, items }: View) {
  const after = items.slice(items.findLastIndex(({ type, text }) => type === 'text' && text.includes(label)));
  const isNamed = after.some(({ type, text }) => type === 'notice' && SAYS_DISCARDED.test(text));
  check(isNamed, 'text', `${label} was discarded, and in ${name} reads as part of the answer`);
}

function passagesIn(items: Item[]) {
  const written = items.map(({ type, text }) => (type === 'text' ? text : '')).join('');
  // The model writes no empty line. An editor without notices gets one after each of Tandem's remarks, also in mid-text.
  const words = written.replace(/\n{2,}(t?)/g, (_, labelStart) => (labelStart ? `\n${labelStart}` : ''));
  return [...words.matchAll(PASSAGE)].map(([text, label = '']) => ({ label, text: text.replace(/\n+$/, '') }));
}
