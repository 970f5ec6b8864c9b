import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { asFields, type Fields } from '../../lib/fields.ts';
import { readJsonIfAny, writePrivateFile } from '../../lib/files.ts';
import { claudeConfigFolder, claudeStateFile } from './locate.ts';
import { readSettings, userDefaults } from './settings.ts';

// Only what is listed here is ever copied, so that no hook, command or credential can be.

const SETTINGS = [
  ...['axScreenReader', 'tui', 'viewMode', 'defaultView', 'verbose', 'theme', 'prefersReducedMotion'],
  ...['editorMode', 'vimInsertModeRemaps', 'keybindingFlavor', 'emojiCompletionEnabled', 'promptSuggestionEnabled'],
  ...['spinnerVerbs', 'spinnerTipsEnabled', 'showTurnDuration', 'showMessageTimestamps', 'autoScrollEnabled'],
  ...['terminalProgressBarEnabled', 'terminalTitleFromRename', 'skipAutoPermissionPrompt', 'disableAutoMode'],
];
const VARIABLES = [
  ...['CLAUDE_AX_SCREEN_READER', 'CLAUDE_CODE_ACCESSIBILITY', 'CLAUDE_CODE_NATIVE_CURSOR', 'CLAUDE_CODE_NO_FLICKER'],
  ...['CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN', 'CLAUDE_CODE_DISABLE_MOUSE', 'CLAUDE_CODE_DISABLE_TERMINAL_TITLE'],
];
const KEYBINDINGS = 'keybindings.json';

/** What the user has set, for one folder, that changes how Claude Code looks and takes keys. */
export class InterfaceSettings {
  readonly #settings: Fields;
  readonly #variables: Fields;
  readonly #mode: string | undefined;
  readonly #keybindings: string | undefined;
  readonly #isSandbox: unknown;

  constructor(cwd: string, env: NodeJS.ProcessEnv) {
    const { merged } = readSettings(cwd, env);
    const variables = { ...env, ...asFields(merged.env) };
    const { mode } = userDefaults(cwd, env);
    const keybindings = join(claudeConfigFolder(env), KEYBINDINGS);
    // Older versions kept some of these in the state file.
    this.#settings = pick({ ...asFields(readJsonIfAny(claudeStateFile(env))), ...merged }, SETTINGS);
    this.#variables = pick(variables, VARIABLES);
    // Don't Ask refuses every question, so nothing could be tried in it.
    this.#mode = mode === 'dontAsk' ? undefined : mode;
    this.#keybindings = existsSync(keybindings) ? keybindings : undefined;
    this.#isSandbox = variables.IS_SANDBOX;
  }

  get names(): string[] {
    const others = [this.#mode && 'defaultMode', this.#keybindings && KEYBINDINGS].flatMap((name) => name ?? []);
    return [...Object.keys(this.#settings), ...Object.keys(this.#variables), ...others];
  }

  /** Makes them the user's settings in a scratch home's config folder. */
  copyTo(configFolder: string): void {
    const settings = {
      ...this.#settings,
      env: { ...this.#variables, IS_SANDBOX: this.#isSandbox },
      permissions: { defaultMode: this.#mode },
      skipDangerousModePermissionPrompt: true,
    };
    writePrivateFile(join(configFolder, 'settings.json'), JSON.stringify(settings));
    if (this.#keybindings) copyFileSync(this.#keybindings, join(configFolder, KEYBINDINGS));
  }
}

function pick(fields: Fields, names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}
