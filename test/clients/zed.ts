import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestPermissionRequest } from '@agentclientprotocol/sdk';
import { until } from '../support/index.ts';
import { type RealClient, Search, snippet } from './stage.ts';

/** Counted over all cases, so that none overwrites another's screenshots. */
let shots = 0;

const search = new Search();
const [zedProgram, xvfb, xdotool] = [search.program('zed'), search.program('Xvfb'), search.program('xdotool')];

/** Nothing tells when Zed has drawn what it was sent, and a key that comes sooner is lost. */
const DRAWN_MS = 2000;

const WINDOW_MS = 90_000;

const QUIET = {
  auto_update: false,
  auto_install_extensions: { html: false },
  telemetry: { diagnostics: false, metrics: false },
  session: { trust_all_worktrees: true },
  agent: { default_width: 640 },
};

const KEYS = {
  f5: ['agent::NewExternalAgentThread', { agent: { custom: { name: 'Tandem' } } }],
  f6: 'agent::OpenHistory',
};

export const zed: RealClient = {
  name: 'Zed',
  missing: search.missing,
  async start(stage) {
    const { world } = stage;
    const bind = (more: object = {}) =>
      stage.write('.config/zed/keymap.json', JSON.stringify([{ bindings: { ...KEYS, ...more } }]));
    bind();
    stage.write('.config/zed/settings.json', JSON.stringify({ ...QUIET, ...JSON.parse(snippet('Zed')) }));
    stage.write('.bash_profile', `export PATH='${stage.env.PATH}'\n`);

    const screen = spawn(
      xvfb,
      ['-displayfd', '1', '-screen', '0', '1100x900x24', '-noreset', '-nolisten', 'tcp', '-fbdir', world.home.root],
      { env: stage.env, stdio: ['ignore', 'pipe', 'ignore'] },
    );
    const [display] = await once(screen.stdout, 'data');
    const { VK_ICD_FILENAMES } = process.env;
    const env = {
      ...stage.env,
      DISPLAY: `:${String(display).trim()}`,
      ZED_ALLOW_EMULATED_GPU: '1',
      ZED_ALLOW_ROOT: 'true',
      VK_ICD_FILENAMES,
    };
    const x = (...args: string[]) => execFileSync(xdotool, args, { env, encoding: 'utf8', timeout: WINDOW_MS });
    const press = async (key: string) => {
      await sleep(DRAWN_MS);
      shoot();
      x('key', key);
    };
    /** For a key that does nothing the second time. The agent tells of each answer and each cancel in an update of the call. */
    const pressUntilHeard = async (key: string) => {
      const updates = () =>
        stage.frames().filter((frame) => /"tool_call_update".*"status"/.test(JSON.stringify(frame))).length;
      await sleep(DRAWN_MS);
      const before = updates();
      await until(async () => updates() > before || void (await press(key)), `Zed to take ${key}`);
    };
    /** Xvfb keeps its screen in a file, in the format of `xwd`. */
    const shoot = () => {
      const folder = process.env.TANDEM_CLIENT_SCREENSHOTS;
      if (folder) copyFileSync(join(world.home.root, 'Xvfb_screen0'), join(folder, `zed-${++shots}.xwd`));
    };

    const open = async () => {
      spawn(zedProgram, ['--foreground', world.home.cwd], { env, stdio: 'ignore' });
      const window = x('search', '--sync', '--onlyvisible', '--name', 'project').trim();
      x('windowmove', window, '0', '0', 'windowsize', window, '1100', '900', 'windowfocus', window);
      await sleep(DRAWN_MS);
      await stage.opening(() => press('F5'));
    };
    await open();

    /** Zed's own action for a card's button, bound to a key. */
    const pick = async (label: string) => {
      const card = await until(() => stage.cards().at(-1));
      const { toolCall, options } = card.params as RequestPermissionRequest;
      const option = options.find(({ name }) => name.startsWith(label));
      const kind = option?.kind === 'reject_once' ? 'RejectOnce' : 'AllowOnce';
      bind({
        f7: [
          'agent::AuthorizeToolCall',
          { tool_call_id: toolCall.toolCallId, option_id: option?.optionId, option_kind: kind },
        ],
      });
      await pressUntilHeard('F7');
    };
    return {
      async send(prompt) {
        await sleep(DRAWN_MS);
        x('type', prompt);
        await press('Return');
      },
      // It draws only pixels, so what it was sent stands for what it shows.
      sees: (shown) => until(() => JSON.stringify(stage.frames()).includes(shown)),
      pick,
      allow: () => pick('Allow once'),
      refuse: () => pick('Reject'),
      cancelCard: () => pressUntilHeard('Escape'),
      stop: () => pressUntilHeard('Escape'),
      async reload() {
        await press('ctrl+q');
        // A second Zed would only hand its folder to the first.
        await until(() => !world.processes().some(({ command, isClaude }) => isClaude || /zed/.test(command)));
        await open();
        await press('F6');
        await press('Return');
        await until(() => JSON.stringify(stage.frames()).includes('user_message_chunk'), 'the replay');
      },
    };
  },
};
