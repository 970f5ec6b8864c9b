import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLAUDE, CLAUDES } from '../support/index.ts';
import { fixtureFiles, fixtureTranscript, outline, replayed, saveFixture } from '../support/recordings.ts';
import { conversationStory, subagentStory, toolsStory } from '../support/stories.ts';

const TOOLS = [
  'user: Try the tools',
  'thought: Where to begin?',
  'text: Two at once.\n',
  'completed: echo a | a',
  'completed: echo a | a',
  'completed: Read list.txt | \tone\n\ttwo\n',
  'completed: Read pixel.png | image/png',
  'completed: Edit list.txt | "\\tone\\n\\ttwo\\n" -> "\\tone\\n\\t$& 2\\n"',
  'completed: Write list.txt | "\\tone\\n\\t$& 2\\n" -> "short\\n"',
  'completed: Write new.txt | null -> "fresh\\n"',
  'failed: Edit new.txt | "absent" -> "x" | String to replace not found in file.\nString: absent',
  'failed: echo out; echo err >&2; exit 3 | out\nerr | Exit code 3',
  'failed: touch refused | Not that file.',
  'completed: Find files *.png | pixel.png',
  'completed: Search for fresh in new.txt | 1:fresh',
  expect.stringMatching(/^completed: Load tools: NotebookEdit,.* \| NotebookEdit\n(.*\n)*mcp__test__echo\b/),
  expect.stringMatching(/^completed: Read book.ipynb \| .*x = 1/),
  'completed: Edit cell c1 in book.ipynb | "x = 1" -> "x = 2"',
  'completed: echo (test) | hello',
  'completed: Use skill greet | Launching skill: greet',
  'tasks: Build pending',
  'tasks: Build pending, Ship pending',
  'tasks: Build completed, Ship pending',
  'failed: Teleport | Error: No such tool available: Teleport',
  'completed: Which database? | - Which database? → SQLite (note: for now)',
];

const SUBAGENT = [
  'user: Delegate',
  'text: Started.',
  'subagent-text: Looking.',
  '  completed: echo found | found',
  'completed: Look around | Found <b> &amp; </result> in one file.',
  'text: It has reported.',
];

const REPORT_AS_TEXT = 'subagent-text: Found <b> &amp; </result> in one file.';

const CONVERSATION = [
  'user: first',
  'text: Heard first',
  'user: /greet Ada',
  'text: Heard hello Ada',
  'user: !echo "<a> & b"',
  'text: ```\n<a> & b\n```',
  'text: Heard output',
  'user: work',
  'completed: echo worked | worked',
  'user: and this too',
  'text: Both done.',
  'user: /compact',
  'compaction: So far, so good.',
  'text: Compacted.',
  'user: /rename Our talk',
  'text: Session renamed to: Our talk',
  'user: ramble',
  'text: Once upon\n',
  'notice: Interrupted.',
  'user: fail',
  expect.stringMatching(/^notice: API Error: 400 That is too much/),
  'user: <command-name>/typed</command-name>',
  'text: Heard output',
  expect.stringMatching(/^notice: .*blocked by hook:\nNot here\./),
];

/** Whether Claude Code explains Auto mode, or takes a last turn to say nothing, depends on its version and timing. */
const essentials = (lines: string[]) =>
  lines.filter(
    (line) => !/^(notice: (Auto mode|Agent "Look around" finished|A subagent has reported)|text: Done\.$)/.test(line),
  );

describe.each([
  { name: 'tools', play: toolsStory, shown: TOOLS },
  { name: 'subagent', play: subagentStory('manual'), shown: SUBAGENT.toSpliced(4, 0, REPORT_AS_TEXT) },
  { name: 'subagent-auto', play: subagentStory('auto'), shown: SUBAGENT },
  { name: 'conversation', play: conversationStory, shown: CONVERSATION },
])('the story $name replays as it was lived', ({ name, play, shown }) => {
  test.each(CLAUDES)('from Claude Code $version', async ({ path }) => {
    const recording = await play(path);
    const events = await replayed(recording.claude.transcriptPath() ?? '', recording.world.home.cwd);
    expect(essentials(outline(events))).toEqual(shown);
    if (process.env.RECORD_FIXTURES && path === CLAUDE) saveFixture(name, recording);
  });

  test('from its fixture', async () => {
    expect(essentials(outline(await replayed(fixtureTranscript(name))))).toEqual(shown);
  });
});

test('no fixture has a path of the machine that recorded it', () => {
  const paths = fixtureFiles().flatMap(
    (file) => readFileSync(file, 'utf8').match(/(?<![\w<.~/-])(\/[\w.-]+){2,}/g) ?? [],
  );
  expect(paths).toContain('/scratch/project');
  expect(paths.filter((path) => !path.startsWith('/scratch/'))).toEqual([]);
});
