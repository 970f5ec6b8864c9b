import { KEYS, until } from '../support/index.ts';
import { type RealClient, Search, snippet } from './stage.ts';

const search = new Search();
const nvim = search.program('nvim');
const plugins = [search.plugin('lua/codecompanion'), search.plugin('lua/plenary')];

/** It warns of each cancelled turn, and on one line that would wait for Enter. */
const ROOM_FOR_WARNINGS = 'vim.o.cmdheight = 12\n';

export const codeCompanion: RealClient = {
  name: 'CodeCompanion',
  missing: search.missing,
  hasOneButtonPerKind: true,
  async start(stage) {
    const paths = plugins.map((path) => `vim.opt.runtimepath:prepend(${JSON.stringify(path)})\n`).join('');
    stage.write('.config/nvim/init.lua', `${ROOM_FOR_WARNINGS}${paths}${snippet('CodeCompanion')}`);
    const open = async () => {
      const opened = stage.world.terminal(['+CodeCompanionChat adapter=tandem'], {
        command: [nvim],
        env: stage.env,
        cols: 200,
        rows: 250,
      });
      await stage.opening(() => opened.shows('## Me'));
      return opened;
    };
    let screen = await open();
    const lastSection = () => screen.screen().split('## ').at(-1) ?? '';
    const press = async (keys: string) => {
      await until(() => /g4.*Cancel(?![\s\S]*You selected)/.test(lastSection()), screen.screen);
      screen.type(keys);
    };
    return {
      async send(prompt) {
        await until(() => lastSection().startsWith('Me'), screen.screen);
        screen.type(`Go${prompt}${KEYS.escape}`);
        await until(() => lastSection().includes(prompt) && !screen.screen().includes('INSERT'), screen.screen);
        screen.type(KEYS.enter);
      },
      sees: (shown) => screen.shows(shown),
      allow: () => press('g2'),
      refuse: () => press('g3'),
      cancelCard: () => press('g4'),
      stop: async () => screen.type('q'),
      async reload() {
        screen.type(`:qa!${KEYS.enter}`);
        await screen.exited;
        screen = await open();
        // What picking /resume in a completion plugin does.
        const chat = 'require("codecompanion").last_chat()';
        screen.type(
          `:lua require("codecompanion.interactions.chat.slash_commands.builtin.resume").new({Chat=${chat},config={}}):execute()${KEYS.enter}`,
        );
        await screen.shows('Resume Session');
        screen.type(`1${KEYS.enter}`);
        await screen.shows('Resumed session');
        screen.type(KEYS.escape);
        await screen.shows('SQLite it is.');
      },
    };
  },
};
