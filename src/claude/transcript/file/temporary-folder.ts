import { basename, dirname, join } from 'node:path';
import { realFolder } from '../../../lib/files.ts';
import { chosenName, claudeIdOf, folderName } from './locations.ts';

/** Where Claude Code keeps a conversation's running commands' output (`tasks`) and its pasted images. */
export function temporaryFolder(kind: 'tasks' | 'images', transcriptPath: string, env: NodeJS.ProcessEnv): string {
  const root = join(env.CLAUDE_CODE_TMPDIR || '/tmp', `claude-${process.getuid?.()}`);
  // A name that the user chose for the transcripts' folder does not hold here.
  const project = chosenName(env) ? folderName(realFolder(env.PWD ?? '.')) : basename(dirname(transcriptPath));
  return join(root, project, claudeIdOf(transcriptPath), kind);
}
