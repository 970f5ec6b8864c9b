import { join } from 'node:path';
import type { Scene } from '../../support/index.ts';
import { keybindingsFile, type Setup } from '../draw/setup.ts';
import { CUES, OPTIONS } from '../words.ts';

/** The user's Stop hook blocks once when the working folder has this file. */
export const STOP_ONCE = 'stop-once';
export const STOP_REASON = 'Look it over once more.';

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

const HOOKS = {
  // It takes a moment, so that Tandem may have raised its card by then.
  PermissionRequest: `if grep -q ${CUES.allow}; then sleep 0.$(($$ % 4)); echo '${JSON.stringify(ALLOW)}'; fi`,
  UserPromptSubmit: `if grep -q ${CUES.block}; then echo 'Not that.' >&2; exit 2; fi`,
  Stop: `cat >/dev/null; if rm ${STOP_ONCE} 2>/dev/null; then echo '${STOP_REASON}' >&2; exit 2; fi`,
};

/** It refuses the call with the answer as its reason, which is how the answer gets to the model. */
const MOD = `export function register(on) {
  on('tool.call', { tool: 'Bash' }, async ($, call, next) => {
    const [word, id] = call.command.split(' ');
    if (word !== '${CUES.consult}') return next(call);
    return { deny: await $.ui.ask('Which tree for ' + id + '?', ${JSON.stringify(OPTIONS)}) };
  });
}`;

/** Gives a home its user's settings, key bindings, hooks and mod. */
export function writeUserFiles(world: Scene, setup: Setup) {
  const write = (name: string, content: object | string) =>
    world.write(join(world.home.configDir, name), typeof content === 'string' ? content : JSON.stringify(content));
  const hooks = Object.entries(HOOKS).map(([event, command]) => [event, [{ hooks: [{ type: 'command', command }] }]]);
  write('settings.json', {
    // The rule makes every command a card, whatever the mode.
    permissions: { defaultMode: setup.defaultMode, ask: ['Bash'] },
    axScreenReader: setup.screenReader || undefined,
    tui: setup.renderer,
    prefersReducedMotion: setup.reducedMotion,
    editorMode: setup.vim ? 'vim' : undefined,
    hooks: setup.hooks ? Object.fromEntries(hooks) : undefined,
  });
  const keybindings = keybindingsFile(setup);
  if (keybindings) write('keybindings.json', keybindings);
  if (!setup.mod) return;
  write('skills/gardener/.claude-plugin/plugin.json', { name: 'gardener', version: '1.0.0' });
  write('skills/gardener/hooks/hooks.json', { modules: ['./register.js'] });
  write('skills/gardener/hooks/register.js', MOD);
}
