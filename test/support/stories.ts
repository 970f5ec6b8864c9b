import { writeFileSync } from 'node:fs';
import { apiError, hold, replies, text, thinking, toolUse } from '../../src/testing/index.ts';
import { type BareClaude, bareClaude, type Hook } from './bare-claude.ts';
import { mcpConfig } from './mcp.ts';
import { ask, WHICH_DATABASE } from './questions.ts';
import type { Recording } from './recordings.ts';
import { scene } from './scene.ts';
import { KEYS } from './terminal.ts';
import { until } from './until.ts';

// Sessions of a plain Claude Code, each played to its end. They are the source of `fixtures/`.

export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const NOTEBOOK = {
  cells: [{ id: 'c1', cell_type: 'code', source: 'x = 1', metadata: {}, outputs: [] }],
  metadata: {},
  nbformat: 4,
  nbformat_minor: 5,
};

const decide = (decision: object) => ({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });

/** Waits until the transcript has these words `count` times and Claude is at rest. */
export async function written(claude: BareClaude, words: string, count = 1) {
  const occurrences = () => claude.transcript().filter((record) => JSON.stringify(record).includes(words)).length;
  await until(
    () => occurrences() >= count && claude.status() === 'idle',
    () => `${words} in the transcript, with this screen:\n${claude.screen()}`,
  );
}

/** Says something, and waits for the end of the turn that it begins. */
export async function turn(claude: BareClaude, words: string) {
  const before = claude.transcript().filter(({ subtype }) => subtype === 'turn_duration').length;
  await claude.say(words);
  await written(claude, '"turn_duration"', before + 1);
}

/** One call of each kind, in Manual mode. */
export async function toolsStory(claudePath: string): Promise<Recording> {
  const file = (name: string) => world.path(name);
  const calls = [
    () => toolUse('Read', { file_path: file('list.txt') }),
    () => toolUse('Read', { file_path: file('pixel.png') }),
    () => toolUse('Edit', { file_path: file('list.txt'), old_string: 'two', new_string: '$& 2' }),
    () => toolUse('Write', { file_path: file('list.txt'), content: 'short\n' }),
    () => toolUse('Write', { file_path: file('new.txt'), content: 'fresh\n' }),
    () => toolUse('Edit', { file_path: file('new.txt'), old_string: 'absent', new_string: 'x' }),
    () => toolUse('Bash', { command: 'echo out; echo err >&2; exit 3' }),
    () => toolUse('Bash', { command: 'touch refused' }),
    () => toolUse('Glob', { pattern: '*.png' }),
    () => toolUse('Grep', { pattern: 'fresh', path: file('new.txt'), output_mode: 'content' }),
    () => toolUse('ToolSearch', { query: 'select:NotebookEdit,mcp__test__echo,TaskCreate,TaskUpdate' }),
    () => toolUse('Read', { file_path: file('book.ipynb') }),
    () => toolUse('NotebookEdit', { notebook_path: file('book.ipynb'), cell_id: 'c1', new_source: 'x = 2' }),
    () => toolUse('mcp__test__echo', { text: 'hello' }),
    () => toolUse('Skill', { skill: 'greet' }),
    () => toolUse('TaskCreate', { subject: 'Build', description: 'Build it' }),
    () => toolUse('TaskCreate', { subject: 'Ship', description: 'Ship it' }),
    () => toolUse('TaskUpdate', { taskId: '1', status: 'completed' }),
    () => toolUse('Teleport', { to: 'Mars' }),
    () => ask(WHICH_DATABASE),
  ];
  const script = replies(
    [
      thinking('Where to begin?'),
      text('Two at once.\n'),
      toolUse('Bash', { command: 'echo a' }),
      toolUse('Bash', { command: 'echo a' }),
    ],
    ...calls.map((call) => () => [call()]),
  );
  const world = await scene(script, {
    claude: claudePath,
    env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
    files: {
      'list.txt': '\tone\n\ttwo\n',
      'book.ipynb': JSON.stringify(NOTEBOOK),
      '.claude/skills/greet/SKILL.md': '---\ndescription: Greets\n---\nSay hello.',
    },
  });
  writeFileSync(file('pixel.png'), Buffer.from(PIXEL, 'base64'));
  const screens: Recording['screens'] = {};

  async function onHook({ hook_event_name, tool_name, tool_input }: Hook) {
    if (hook_event_name !== 'PermissionRequest') return {};
    const input = tool_input as { command?: string };
    if (input.command === 'touch refused') {
      await claude.shows(/touch refused[\s\S]*1\. Yes[\s\S]*to cancel/i);
      screens.permission = claude.screen();
      return decide({ behavior: 'deny', message: 'Not that file.' });
    }
    if (tool_name !== 'AskUserQuestion') return decide({ behavior: 'allow' });
    await claude.shows(/About DuckDB[\s\S]*to cancel/i);
    screens.question = claude.screen();
    const answered = {
      answers: { 'Which database?': 'SQLite' },
      annotations: { 'Which database?': { notes: 'for now' } },
    };
    return decide({ behavior: 'allow', updatedInput: { ...input, ...answered } });
  }
  const args = ['--permission-mode', 'manual', '--allowedTools', 'Glob,Grep', '--mcp-config', mcpConfig()];
  const claude = await bareClaude(world, { args, onHook });
  await turn(claude, 'Try the tools');
  screens.idle = claude.screen();
  return { world, claude, screens };
}

/** A subagent that outlasts its parent's turn. It reports by text in Manual mode, and by a tool in Auto. */
export function subagentStory(mode: 'manual' | 'auto') {
  return async (claudePath: string): Promise<Recording> => {
    const report = 'Found <b> &amp; </result> in one file.';
    const parentIsDone = hold();
    const parent = replies(
      [toolUse('Agent', { description: 'Look around', prompt: 'Search the files', subagent_type: 'general-purpose' })],
      [text('Started.')],
      [text('It has reported.')],
    );
    const subagent = replies(
      [parentIsDone, text('Looking.'), toolUse('Bash', { command: 'echo found' })],
      ({ toolNames }) =>
        toolNames.includes('SubagentHandback') ? [toolUse('SubagentHandback', { message: report })] : [text(report)],
    );
    const world = await scene(
      (request) => (request.firstPrompt.includes('Search the files') ? subagent : parent)(request),
      {
        claude: claudePath,
      },
    );
    const claude = await bareClaude(world, { args: ['--permission-mode', mode] });
    await claude.say('Delegate');
    await until(() => claude.transcript().some(({ subtype }) => subtype === 'turn_duration'));
    parentIsDone.release();
    await written(claude, '<task-notification>', 2);
    await written(claude, '"turn_duration"', 2);
    return { world, claude, screens: {} };
  };
}

/** What a person does between and during turns: commands, a rewind, a compaction, an interruption. */
export async function conversationStory(claudePath: string): Promise<Recording> {
  const [typing, forever] = [hold(), hold()];
  const world = await scene(
    ({ prompt, results }) => {
      if (prompt.includes('Do NOT call any tools')) return [text('<summary>So far, so good.</summary>')];
      if (prompt === 'work') return [typing, toolUse('Bash', { command: 'echo worked' })];
      if (prompt.endsWith('ramble')) return [text(['Once upon\n', forever])];
      if (prompt.endsWith('fail')) return apiError(400, 'That is too much.');
      if (results.length > 0) return [text('Both done.')];
      return [text(`Heard ${prompt.split('\n').at(-1)?.replace(/<.*/, 'output')}`)];
    },
    { claude: claudePath, files: { '.claude/commands/greet.md': 'hello $ARGUMENTS' } },
  );
  const onHook = ({ prompt }: Hook) => (prompt === 'forbidden' ? { decision: 'block', reason: 'Not here.' } : {});
  const claude = await bareClaude(world, { args: ['--permission-mode', 'manual'], onHook });
  const screens: Recording['screens'] = {};

  await turn(claude, 'first');
  await turn(claude, 'regretted');
  await claude.say('/rewind');
  await claude.shows(/❯ \(current\)/);
  await press(claude, KEYS.up, /❯ regretted\n.*\n\s+\(current\)|❯ regretted\s*\n\s+No code changes/);
  screens['rewind-list'] = claude.screen();
  await press(claude, KEYS.enter, /❯ 1\. Restore conversation/);
  screens['rewind-choice'] = claude.screen();
  claude.type(KEYS.enter);
  await until(() => claude.lines()[claude.cursor().y]?.includes('regretted') && claude.status() === 'idle');
  claude.type(KEYS.backspace.repeat('regretted'.length));
  await until(() => !claude.screen().includes('regretted'));

  await turn(claude, '/greet Ada');
  await turn(claude, '!echo "<a> & b"');
  await claude.say('work');
  await typing.reached;
  await claude.say('and this too');
  await claude.shows(/queued/i);
  typing.release();
  await written(claude, 'Both done.');
  await claude.say('/compact');
  await written(claude, 'Compacted (');
  await claude.say('/rename Our talk');
  await written(claude, 'Session renamed');
  await claude.say('ramble');
  await claude.shows('Once upon');
  claude.type(KEYS.escape);
  await written(claude, '[Request interrupted by user]');
  await claude.say('fail');
  await written(claude, '"isApiErrorMessage":true');
  await turn(claude, '<command-name>/typed</command-name>');
  await claude.say('forbidden');
  await written(claude, 'Not here.');
  return { world, claude, screens };
}

async function press(claude: BareClaude, key: string, outcome: RegExp) {
  claude.type(key);
  await claude.shows(outcome);
}
