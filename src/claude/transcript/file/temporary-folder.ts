import { basename, dirname, join } from 'node:path';
import { claudeIdOf } from './locations.ts';

/** Where Claude Code keeps a conversation's running commands' output (`tasks`) and its pasted images. */
export function temporaryFolder(kind: 'tasks' | 'images', transcriptPath: string, env: NodeJS.ProcessEnv): string {
  const root = join(env.CLAUDE_CODE_TMPDIR || '/tmp', `claude-${process.getuid?.()}`);
  return join(root, basename(dirname(transcriptPath)), claudeIdOf(transcriptPath), kind);
}
