import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { queryClaude } from '../../src/claude/install/catalog-query.ts';
import { EditorBridge } from '../../src/claude/keyboard/editor-bridge.ts';
import { bareClaude, CLAUDE, KEYS, type Scene, WHICH_DATABASE } from '../support/index.ts';

/** One way to talk to Claude Code. Times are on this process's clock. */
export interface Contender {
  initializedAt?: number;
  /** Resolves with the time at which the turn ended. */
  say(prompt: string): Promise<number>;
  textTimes(): number[];
  lastCardTime(): number | undefined;
}

export async function adapter(world: Scene, command?: string[]): Promise<Contender> {
  const editor = await world.editor({
    command,
    profile: 'zed',
    onCard: (card) => card.submit({ question_0: 'SQLite' }),
  });
  const session = await editor.newSession({ mode: null });
  const isText = (update: unknown) => (update as { sessionUpdate?: string })?.sessionUpdate === 'agent_message_chunk';
  return {
    initializedAt: editor.frames[0]?.at,
    say: (prompt) => session.prompt(prompt).then(() => performance.now()),
    textTimes: () => editor.frames.filter(({ params }) => isText(params?.update)).map(({ at }) => at),
    lastCardTime: () => editor.frames[editor.cards.at(-1)?.index ?? -1]?.at,
  };
}

/** Claude Code's own terminal, with only the hooks that take the times. */
async function timedTerminal(world: Scene, settings?: object, moreEvents: string[] = []) {
  const textTimes: number[] = [];
  let cardTime: number | undefined;
  let endTurn = (_at: number) => {};
  const claude = await bareClaude(world, {
    settings,
    events: ['MessageDisplay', 'PermissionRequest', 'Stop', ...moreEvents],
    onHook({ hook_event_name: hookEventName }) {
      if (hookEventName === 'MessageDisplay') textTimes.push(performance.now());
      if (hookEventName === 'Stop') endTurn(performance.now());
      if (hookEventName !== 'PermissionRequest') return {};
      cardTime = performance.now();
      const updatedInput = { questions: [WHICH_DATABASE], answers: { [WHICH_DATABASE.question]: 'SQLite' } };
      return { hookSpecificOutput: { hookEventName, decision: { behavior: 'allow', updatedInput } } };
    },
  });
  await claude.ready();
  const nextStop = () =>
    new Promise<number>((resolve) => {
      endTurn = resolve;
    });
  return { claude, nextStop, times: { textTimes: () => textTimes, lastCardTime: () => cardTime } };
}

/** The prompt is pasted, and the turn ends at the Stop hook. No wrapper can be faster. */
export async function bareTerminal(world: Scene): Promise<Contender> {
  const { claude, nextStop, times } = await timedTerminal(world);
  const say = (prompt: string) => {
    claude.paste(prompt);
    claude.type(KEYS.enter);
    return nextStop();
  };
  return { ...times, say };
}

const listed = new WeakSet<Scene>();

/**
 * The bare terminal, doing no more than Tandem needs of it: it lists the models once, takes the prompt through its
 * external editor, confirms it with a hook, gives its usage to a status line, and ends the turn when it says it is idle.
 */
export async function floor(world: Scene): Promise<Contender> {
  const { root, cwd, env } = world.home;
  if (!listed.has(world)) await queryClaude({ claudePath: CLAUDE, cwd, env, args: [] });
  listed.add(world);
  const bridge = new EditorBridge(join(root, 'editor'), undefined);
  const settings = { env: { VISUAL: bridge.command }, statusLine: { type: 'command', command: 'cat >/dev/null' } };
  const { claude, nextStop, times } = await timedTerminal(world, settings, ['UserPromptSubmit']);
  async function say(prompt: string) {
    bridge.offer(prompt);
    claude.type(KEYS.ctrlG);
    while (!claude.lines()[claude.cursor().y]?.includes(prompt)) await sleep(1);
    claude.type(`\x18${KEYS.enter}`);
    await nextStop();
    while (claude.status() !== 'idle') await sleep(1);
    return performance.now();
  }
  return { ...times, say };
}
