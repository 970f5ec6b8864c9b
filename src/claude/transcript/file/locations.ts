import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asCount, asFields, asText, type Fields } from '../../../lib/fields.ts';
import { namesIn, readJsonIfAny, realFolder } from '../../../lib/files.ts';
import { platform } from '../../../lib/platform.ts';
import { isRunning } from '../../../lib/processes.ts';
import { isSessionId } from '../../../model/session.ts';
import { claudeConfigFolder } from '../../install/locate.ts';

const EXTENSION = '.jsonl';
/** Past this, Claude Code cuts a project folder's name and adds a hash. */
const MAX_FOLDER_NAME = 200;

/** The id that `claude --resume` takes for this transcript. */
export function claudeIdOf(transcriptPath: string): string {
  return basename(transcriptPath, EXTENSION);
}

/** Holds a transcript's subagents and its oversized results. */
export function companionFolder(transcriptPath: string): string {
  return transcriptPath.slice(0, -EXTENSION.length);
}

export function transcriptIn(folder: string, claudeId: string): string {
  return join(folder, `${claudeId}${EXTENSION}`);
}

/** Where Claude Code keeps the transcripts of a working folder, given by its real path. */
export function projectFolder(cwd: string, configFolder?: string): string {
  return join(projectsFolder(configFolder), chosenName(process.env) ?? folderName(cwd));
}

/** What Claude Code calls a working folder, given by its real path, in its own folders. */
export function folderName(cwd: string): string {
  const path = platform.spellPath(cwd);
  const name = path.replace(/[^a-zA-Z0-9]/g, '-');
  return name.length > MAX_FOLDER_NAME ? `${name.slice(0, MAX_FOLDER_NAME)}-${nameHash(path)}` : name;
}

export function findTranscript(claudeId: string): string | undefined {
  return projectFolders()
    .map((folder) => transcriptIn(folder, claudeId))
    .find((path) => existsSync(path));
}

/** Every transcript, or those that may be of this working folder: different folders can share a name. */
export function listTranscripts(cwd?: string): string[] {
  const folders = cwd ? new Set([projectFolder(cwd), join(projectsFolder(), folderName(cwd))]) : projectFolders();
  return [...folders].flatMap((folder) =>
    namesIn(folder)
      .filter((name) => name.endsWith(EXTENSION) && isSessionId(claudeIdOf(name)))
      .map((name) => join(folder, name)),
  );
}

/** The user's name for the transcripts' folder. It counts only beside `CLAUDE_CONFIG_DIR`, and only if it is plain. */
function chosenName({
  CLAUDE_CONFIG_DIR,
  CLAUDE_CODE_PROJECT_DIR_NAME: name = '',
}: NodeJS.ProcessEnv): string | undefined {
  const isPlain = /^[\w-]{1,64}$/.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)$/i.test(name);
  return CLAUDE_CONFIG_DIR && isPlain ? name : undefined;
}

/** A session can have been given another than this process's. */
export function configFolderOf(transcriptPath: string): string {
  return join(transcriptPath, '../../..');
}

function projectsFolder(configFolder = claudeConfigFolder()): string {
  return join(configFolder, 'projects');
}

function projectFolders(): string[] {
  return namesIn(projectsFolder()).map((name) => join(projectsFolder(), name));
}

function nameHash(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return Math.abs(hash).toString(36);
}

/** Each running Claude and the conversation that it has open, by their status files. */
export function runningClaudes(configFolder = claudeConfigFolder()): { pid: number; claudeId: string; name: string }[] {
  const folder = join(configFolder, 'sessions');
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => asFields(readJsonIfAny(join(folder, name))))
    .filter(isLive)
    .map(({ pid, sessionId, name }) => ({ pid: Number(pid), claudeId: asText(sessionId), name: asText(name) }));
}

/** A killed Claude leaves its status file behind, and its pid may be another process's by now. */
function isLive({ pid, procStart }: Fields): boolean {
  return isRunning({ pid: asCount(pid) ?? 0, started: asText(procStart).trim().replace(/\s+/g, ' ') });
}

/** Where Claude Code keeps a conversation's running commands' output (`tasks`) and its pasted images. */
export function temporaryFolder(kind: 'tasks' | 'images', transcriptPath: string, env: NodeJS.ProcessEnv): string {
  const root = join(env.CLAUDE_CODE_TMPDIR || '/tmp', `claude-${process.getuid?.()}`);
  // A name that the user chose for the transcripts' folder does not hold here.
  const project = chosenName(env) ? folderName(realFolder(env.PWD ?? '.')) : basename(dirname(transcriptPath));
  return join(root, project, claudeIdOf(transcriptPath), kind);
}
