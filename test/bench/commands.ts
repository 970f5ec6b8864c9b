import { ask, replies, text, WHICH_DATABASE } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { median, type Row, type Section, timed } from './measure.ts';

const RUNS_A_ROUND = 5;

/** Whole commands, with real work to do: a card to list, and a stored answer to give. */
export const commands: Section = ({ rounds }) =>
  inScene(replies([text('Here is why.\n'), ask(WHICH_DATABASE)]), {}, async (world) => {
    const session = await world.session();
    void session.prompt('ask');
    await session.nextCard();
    await world.tandem(['prefs', 'set', WHICH_DATABASE.question, 'SQLite']);
    const input = JSON.stringify({
      hook_event_name: 'PreToolUse',
      cwd: world.home.cwd,
      tool_name: 'AskUserQuestion',
      tool_input: { questions: [WHICH_DATABASE] },
    });

    const run = (expected: string, ...command: Parameters<typeof world.tandem>) =>
      timed(async () => {
        const { code, stdout, stderr } = await world.tandem(...command);
        if (code !== 0 || !stdout.includes(expected)) throw new Error(`${command[0]} gave: ${stdout}${stderr}`);
      });
    const runs: Record<'node' | 'list' | 'hook', number>[] = [];
    while (runs.length < rounds * RUNS_A_ROUND) {
      runs.push({
        node: await run('', ['-e', '0'], { command: [process.execPath] }),
        list: await run(WHICH_DATABASE.question, ['permit', 'ls']),
        hook: await run('SQLite', ['hook'], { input }),
      });
    }

    const node = median(runs.map((times) => times.node));
    const row = (what: string, key: 'list' | 'hook'): Row => ({
      what,
      unit: 'ms',
      value: median(runs.map((times) => times[key])),
      beside: { '`node -e 0`': node },
      target: { rule: '3 × Node', most: 3 * node },
    });
    return [row('`tandem permit ls`', 'list'), row('`tandem hook`', 'hook')];
  });
