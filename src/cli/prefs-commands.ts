import type { Command } from 'commander';
import { BEFORE_TOOL_EVENT, QUESTION_HOOK_SETTINGS } from '../claude/hooks/command-hook.ts';
import type { PrefsFlags } from '../terminal/permit/prefs.ts';

const HOOK_EXAMPLE = `
Example, in Claude Code's settings.json:
  ${QUESTION_HOOK_SETTINGS}`;

export function prefsCommands(program: Command): void {
  const prefs = program
    .command('prefs')
    .description('manage the answers that Claude gets without asking you')
    .addHelpText('after', '\nExample:\n  tandem prefs ls');

  prefs
    .command('ls')
    .description('list the stored answers')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  tandem prefs ls --json')
    .action(async (flags: PrefsFlags) => (await import('../terminal/permit/prefs.ts')).printPreferences(flags));

  prefs
    .command('set')
    .description('store an answer for the project that you are in')
    .argument('<question>', 'the text of the question')
    .argument('<answer>', "an option's label, or for a multi-select several with commas between")
    .option('--global', 'for every project')
    .option('--text', 'the answer is in your own words, and applies whatever the options are')
    .addHelpText('after', "\nExample:\n  tandem prefs set 'Which database?' SQLite")
    .action(async (question: string, answer: string, flags: PrefsFlags) =>
      (await import('../terminal/permit/prefs.ts')).setPreference(question, answer, flags),
    );

  prefs
    .command('rm')
    .description("forget the answer that holds here: this project's, or else the global one")
    .argument('<question>', 'the text of the question')
    .option('--global', 'forget the global answer, even if this project has its own')
    .option('--project <folder>', "forget that project's answer, from anywhere")
    .addHelpText('after', "\nExample:\n  tandem prefs rm 'Which database?'")
    .action(async (question: string, flags: PrefsFlags) =>
      (await import('../terminal/permit/prefs.ts')).removePreference(question, flags),
    );

  program
    .command('hook')
    .description(`apply stored answers in a plain claude, as its ${BEFORE_TOOL_EVENT} command hook`)
    .addHelpText('after', HOOK_EXAMPLE)
    .action(async () => (await import('../terminal/permit/hook.ts')).runHook());
}
