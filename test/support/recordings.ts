import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TranscriptEntry } from '../../src/claude/transcript/decode/entries.ts';
import type { ToolContent } from '../../src/model/tools.ts';
import { replaySession } from '../../src/store/replay.ts';
import type { BareClaude } from './bare-claude.ts';
import { PROJECT_ROOT } from './paths.ts';
import type { Scene } from './scene.ts';

/** The working folder in every fixture. */
export const FIXTURE_CWD = '/scratch/project';

export const fixturePath = (...parts: string[]) => join(PROJECT_ROOT, 'fixtures', ...parts);
export const fixtureTranscript = (story: string) => fixturePath(story, 'transcript.jsonl');

export function fixtureFiles() {
  const names = readdirSync(fixturePath(), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => /\.(jsonl?|txt)$/.test(name)).map((name) => fixturePath(name));
}

export function jsonLines(path: string): Record<string, unknown>[] {
  const lines = readFileSync(path, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}

export async function replayed(path: string, cwd = FIXTURE_CWD) {
  const events = [];
  for await (const event of replaySession({ id: 'none', cwd, transcripts: [{ path }] })) events.push(event);
  return events;
}

/** A line for each entry that a person sees. A call shows only once it has ended. */
export function outline(entries: TranscriptEntry[]): string[] {
  return entries.flatMap((entry) => {
    if (entry.type === 'tasks')
      return `tasks: ${entry.tasks.map(({ title, status }) => `${title} ${status}`).join(', ')}`;
    if (entry.type === 'compaction') return `compaction: ${entry.summary}`;
    if (entry.type !== 'tool') return 'text' in entry ? `${entry.type}: ${entry.text}` : [];
    const { status, title, details, result, parentId } = entry.call;
    if (status === 'pending' || status === 'running') return [];
    const shown = [...details.filter(({ type }) => type === 'diff'), ...result].map(contentOutline);
    return [`${parentId ? '  ' : ''}${status}: ${title}`, ...shown].join(' | ');
  });
}

function contentOutline(content: ToolContent) {
  if (content.type === 'diff') return `${JSON.stringify(content.oldText)} -> ${JSON.stringify(content.newText)}`;
  return content.type === 'image' ? content.mimeType : content.text;
}

export interface Recording {
  world: Scene;
  claude: BareClaude;
  screens: Record<string, string>;
}

/** Replaces `fixtures/<story>` with what this Claude Code wrote, posted and showed. */
export function saveFixture(story: string, { world, claude, screens }: Recording) {
  const { root } = world.home;
  const save = (name: string, content: string) => {
    mkdirSync(dirname(fixturePath(story, name)), { recursive: true });
    const portable = content
      .replaceAll(root, '/scratch')
      .replaceAll(root.replace(/[^a-zA-Z0-9]/g, '-'), '-scratch')
      .replace(/127\.0\.0\.1:\d+/g, '127.0.0.1:1');
    writeFileSync(fixturePath(story, name), portable);
  };
  const saveLines = (name: string, lines: object[]) =>
    save(name, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

  rmSync(fixturePath(story), { recursive: true, force: true });
  saveLines('transcript.jsonl', claude.transcript().map(withoutBulk));
  saveLines('hooks.jsonl', claude.hooks());
  for (const [name, screen] of Object.entries(screens)) save(`screens/${name}.txt`, `${screen.replace(/ +$/gm, '')}\n`);
  const subagents = `${claude.transcriptPath()?.replace(/\.jsonl$/, '')}/subagents`;
  for (const name of claude.hooks('SubagentStart').length > 0 ? readdirSync(subagents) : []) {
    if (name.startsWith('agent-'))
      saveLines(`transcript/subagents/${name}`, jsonLines(join(subagents, name)).map(withoutBulk));
  }
}

/** Empties the records that copy Claude Code's own prompts or describe the machine, and keeps their place in the tree. */
function withoutBulk({ rendered: _, serverClassifierContext: __, ...record }: Record<string, unknown>) {
  if (String(record.type).startsWith('api-request')) return { type: record.type };
  const { type } = (record.attachment ?? {}) as { type?: string };
  return !type || /^(queued_command|hook_(?!success))/.test(type) ? record : { ...record, attachment: { type } };
}
