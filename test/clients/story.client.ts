import { describe, expect, type TestContext, test } from 'vitest';
import {
  ask,
  type ModelRequest,
  type SceneOptions,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { agentShell } from './agent-shell.ts';
import { codeCompanion } from './codecompanion.ts';
import { paseo } from './paseo.ts';
import { type RealClient, Stage } from './stage.ts';
import { zed } from './zed.ts';

const EXPLANATION = 'Herons prefer small files.';
/** A card must show all of it. */
const LONG_COMMAND = `touch begun.txt # ${'and so on, '.repeat(12)}to the end\nsleep 600`;

function script({ prompt, results: [result] }: ModelRequest) {
  const [, name] = /make-(\w+)/.exec(prompt) ?? [];
  if (name)
    return [toolUse('Bash', { command: `touch ${name}.txt`, description: 'Make a file' }, { id: `toolu_${name}` })];
  if (prompt.includes('wait-long')) return [toolUse('Bash', { command: LONG_COMMAND }, { id: 'toolu_long' })];
  if (prompt.includes('ask-me')) return [text(EXPLANATION), { ...ask(WHICH_DATABASE), id: 'toolu_ask' }];
  if (/plain text/i.test(result?.text ?? '')) return [text('Which one: Postgres, SQLite or DuckDB?')];
  return [text(/SQLite/.test(result?.text ?? prompt) ? 'SQLite it is.' : 'Very well.')];
}

async function begin(client: RealClient, { skip }: TestContext, options: SceneOptions) {
  skip(client.missing.length > 0, `not found: ${client.missing.join(', ')}`);
  const world = await scene(script, { ...options, settings: { permissions: { ask: ['Bash'] } } });
  const stage = new Stage(world);
  const driver = await client.start(stage);
  /** Sends a prompt, does what its turn needs, and gives how that ended. */
  const turn = async (prompt: string, during?: () => Promise<unknown>) => {
    const [ended, cards] = [stage.stopReasons().length, stage.cards().length];
    await driver.send(prompt);
    if (during) await until(() => stage.cards().length > cards, `a card for "${prompt}"`).then(during);
    return until(() => stage.stopReasons()[ended], `the end of "${prompt}"`);
  };
  return { world, driver, turn };
}

describe.for([codeCompanion, agentShell, paseo, zed])('$name', (client) => {
  test('on a subscription: a question, a permission, a refusal, a cancel and a load', async (context) => {
    const { world, driver, turn } = await begin(client, context, { subscription: true });
    const { pick } = driver;
    if (pick) {
      await turn('ask-me', () => driver.sees(EXPLANATION).then(() => pick('SQLite')));
      expect(world.lastResult()?.text).toContain('"Which database?"="SQLite"');
    } else {
      await turn('ask-me');
      await driver.sees(EXPLANATION);
      await driver.sees('Which one:');
      await turn('SQLite');
    }
    await driver.sees('SQLite it is.');
    expect(world.model.requests[0]?.headers.authorization).toMatch(/^Bearer sk-ant-made-up/);

    expect(await turn('make-allowed', driver.allow)).toBe('end_turn');
    const before = world.model.requests.length;
    const refusal = await turn('make-refused', driver.refuse);
    // A client may stop the turn on a refusal, and then Claude must not have gone on.
    expect(world.model.requests.length - before).toBe(refusal === 'cancelled' ? 1 : 2);
    expect(await turn('make-cancelled', driver.cancelCard)).toBe('cancelled');
    const files = ['allowed', 'refused', 'cancelled'].map((name) => world.read(`${name}.txt`));
    expect(files).toEqual(['', undefined, undefined]);
    const stopped = await turn('wait-long', async () => {
      await driver.sees('sleep 600');
      await driver.allow();
      await until(() => world.read('begun.txt') !== undefined);
      await driver.stop();
    });
    expect(stopped).toBe('cancelled');
    await driver.inspect?.();

    await driver.reload();
    expect(await turn('go on')).toBe('end_turn');
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain(EXPLANATION);
  });

  test('on an API key: trusting a new folder, where the client can', async (context) => {
    const { world, driver, turn } = await begin(client, context, { trusted: client.hasOneButtonPerKind === true });
    const { pick } = driver;
    await turn('hello', pick && (() => pick('Yes, I trust this folder')));
    await driver.sees('Very well.');
    expect(world.model.requests[0]?.headers).toMatchObject({ 'x-api-key': expect.stringMatching(/^sk-ant-made-up/) });
    expect(world.model.requests[0]?.headers.authorization).toBeUndefined();
  });
});
