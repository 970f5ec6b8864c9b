import { Argument, type Command, type Option } from 'commander';
import { COMPLETE_FILES, SCRIPTS, SHELLS, type Shell } from '../terminal/completion/scripts.ts';
import type { Candidate } from '../terminal/completion/shell-words.ts';

const HELP = `
Examples:
  eval "$(tandem completion bash)"    # in ~/.bashrc
  eval "$(tandem completion zsh)"     # in ~/.zshrc, after compinit
  tandem completion fish > ~/.config/fish/completions/tandem.fish`;

/** The commands whose SESSION may have ended. */
const TAKES_ENDED = ['chat', 'start', 'send', 'wait', 'log', 'rename', 'rm'];
const TAKES_FILE = ['--claude', '--notify', '--project'];

/** Where on a command line the cursor is. */
interface Place {
  command: Command;
  operands: string[];
  /** The flag whose value comes next. */
  option?: Option;
}

export function completionCommand(program: Command): void {
  program
    .command('completion')
    .description("print the script that completes commands, sessions and cards' options in a shell")
    .addArgument(new Argument('<shell>').choices(SHELLS))
    // The scripts call this command again, with the line to complete.
    .allowExcessArguments()
    .addHelpText('after', HELP)
    .action(async (shell: Shell, _flags, { args: [, typed, replaced] }: Command) => {
      if (typed === undefined) return void process.stdout.write(SCRIPTS[shell]);
      const { formatCandidates, readLine } = await import('../terminal/completion/shell-words.ts');
      const line = readLine(typed);
      const candidates = await candidatesFor(program, line.before, line.current);
      if (!candidates) process.exitCode = COMPLETE_FILES;
      for (const each of formatCandidates(shell, candidates ?? [], line, replaced)) console.log(each);
    });
}

/** What can follow these words, or `undefined` for a file's name. */
async function candidatesFor(program: Command, before: string[], current: string): Promise<Candidate[] | undefined> {
  if (before.includes('--')) return undefined;
  const [, flag, value] = /^(--[^=]+)=(.*)$/s.exec(current) ?? [];
  if (flag && value !== undefined) {
    const values = await candidatesFor(program, [...before, flag], value);
    return values?.map((each) => ({ ...each, value: `${flag}=${each.value}` }));
  }

  const { command, operands, option } = placeAfter(program, before);
  if (option && TAKES_FILE.includes(option.long ?? '')) return undefined;
  if (!option && current.startsWith('-'))
    return [
      ...command.options.map(({ long = '', description }) => ({ value: long, description })),
      { value: '--help' },
    ];
  if (command.commands.length > 0)
    return command.commands.map((each) => ({ value: each.name(), description: each.description() }));

  const declared = command.registeredArguments;
  const wanted = option ?? declared[operands.length] ?? declared.find(({ variadic }) => variadic);
  if (wanted?.argChoices) return wanted.argChoices.map((choice) => ({ value: choice }));
  const { cardCandidates, optionCandidates, sessionCandidates } = await import('../terminal/completion/candidates.ts');
  switch (wanted?.name()) {
    case 'session':
      return sessionCandidates(TAKES_ENDED.includes(command.name()) ? 'any' : 'live', current);
    case 'card':
      return cardCandidates(operands[0]);
    case 'option':
      return optionCandidates(operands[0], operands[1]);
    default:
      return [];
  }
}

function placeAfter(program: Command, words: string[]): Place {
  let place: Place = { command: program, operands: [] };
  for (const word of words) {
    const { command, operands, option } = place;
    const subcommand = command.commands.find((each) => each.name() === word);
    if (option) place = { command, operands };
    else if (subcommand) place = { command: subcommand, operands: [] };
    else if (!word.startsWith('-')) place = { command, operands: [...operands, word] };
    else place.option = command.options.find(({ long, short, required }) => required && [long, short].includes(word));
  }
  return place;
}
