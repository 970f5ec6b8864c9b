import { expect } from 'vitest';
import { KEYS, until } from '../support/index.ts';
import { type RealClient, Search, snippet } from './stage.ts';

const search = new Search();
const emacs = search.program('emacs');
const plugins = ['agent-shell.el', 'acp.el', 'shell-maker.el'].map((file) => search.plugin(file));

const META_X = '\x1bx';
const INTERRUPT = '\x03\x03';
const SETTINGS = `(setq inhibit-startup-screen t)
(setq agent-shell-confirm-interrupt nil agent-shell-show-welcome-message nil)
(setq agent-shell-session-strategy (intern (getenv "SESSION")) agent-shell-session-restore-verbosity 'full)
`;

export const agentShell: RealClient = {
  name: 'agent-shell',
  missing: search.missing,
  async start(stage) {
    stage.write(
      '.emacs.d/early-init.el',
      '(setq native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil)',
    );
    const init = stage.write('tandem.el', SETTINGS + snippet('agent-shell'));
    const open = async (session: 'new' | 'latest') => {
      const args = ['-nw', ...plugins.flatMap((path) => ['-L', path]), '-l', init];
      const opened = stage.world.terminal(args, {
        command: [emacs],
        env: { ...stage.env, SESSION: session },
        cols: 200,
        rows: 250,
      });
      await opened.shows('*scratch*');
      await stage.opening(() => opened.type(`${META_X}tandem${KEYS.enter}`));
      return opened;
    };
    let screen = await open('new');
    /** Searches backwards for the button, which puts the cursor on it. */
    const press = async (label: string) => {
      await screen.shows(`[ ${label}`);
      screen.type(`\x1b>\x12[ ${label}${KEYS.enter}\x06\x06${KEYS.enter}`);
    };
    return {
      async send(prompt) {
        await screen.shows(/(❯|Tandem>)\s*\n-UU/);
        screen.type(`\x1b>${prompt}`);
        // Under load, an Enter that comes with the words is taken before they are in the buffer.
        await until(() => /(?:❯|Tandem>) (.*?)\s*\n-UU/.exec(screen.screen())?.[1] === prompt, 'the prompt in Emacs');
        screen.type(KEYS.enter);
      },
      sees: (shown) => screen.shows(shown),
      pick: press,
      allow: () => press('Allow once'),
      refuse: () => press('Reject'),
      cancelCard: async () => {
        await screen.shows('[ Allow once');
        screen.type(INTERRUPT);
      },
      stop: async () => screen.type(INTERRUPT),
      async inspect() {
        expect(screen.screen().match(/Which database\?.*/g)).toEqual([expect.stringContaining('→ SQLite')]);
      },
      async reload() {
        screen.kill();
        await until(() => stage.world.claudes().length === 0);
        screen = await open('latest');
        await screen.shows('SQLite it is.');
      },
    };
  },
};
