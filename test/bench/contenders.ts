import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { bareClaude, KEYS, type Scene, WHICH_DATABASE } from '../support/index.ts';

/** One way to talk to Claude Code. Times are on this process's clock. */
export interface Contender {
  initializedAt?: number;
  /** Resolves with the time at which the turn ended. */
  say(prompt: string): Promise<number>;
  /** Each piece of Claude's text so far, and when it came. */
  texts(): { text: string; at: number }[];
  lastCardTime(): number | undefined;
}

export async function adapter(world: Scene, command?: string[]): Promise<Contender> {
  const editor = await world.editor({
    command,
    profile: 'zed',
    onCard: (card) => card.submit({ question_0: 'SQLite' }),
  });
  const session = await editor.newSession({ mode: null });
  const texts = () =>
    editor.frames.flatMap(({ params, at }) => {
      const update = params?.update as SessionUpdate | undefined;
      const isText = update?.sessionUpdate === 'agent_message_chunk';
      return isText && update.content.type === 'text' ? { text: update.content.text, at } : [];
    });
  return {
    initializedAt: editor.frames[0]?.at,
    say: (prompt) => session.prompt(prompt).then(() => performance.now()),
    texts,
    lastCardTime: () => editor.frames[editor.cards.at(-1)?.index ?? -1]?.at,
  };
}

/**
 * Claude Code's own terminal, with only the hooks that take the times. The prompt is pasted, and the turn ends at the
 * Stop hook. No wrapper can be faster.
 */
export async function bareTerminal(world: Scene): Promise<Contender> {
  const texts: ReturnType<Contender['texts']> = [];
  let cardTime: number | undefined;
  let endTurn = (_at: number) => {};
  const claude = await bareClaude(world, {
    events: ['MessageDisplay', 'PermissionRequest', 'Stop'],
    onHook({ hook_event_name: hookEventName, delta }) {
      if (hookEventName === 'MessageDisplay') texts.push({ text: String(delta), at: performance.now() });
      if (hookEventName === 'Stop') endTurn(performance.now());
      if (hookEventName !== 'PermissionRequest') return {};
      cardTime = performance.now();
      const updatedInput = { questions: [WHICH_DATABASE], answers: { [WHICH_DATABASE.question]: 'SQLite' } };
      return { hookSpecificOutput: { hookEventName, decision: { behavior: 'allow', updatedInput } } };
    },
  });
  await claude.ready();
  const say = (prompt: string) => {
    claude.paste(prompt);
    claude.type(KEYS.enter);
    return new Promise<number>((resolve) => {
      endTurn = resolve;
    });
  };
  return { say, texts: () => texts, lastCardTime: () => cardTime };
}
