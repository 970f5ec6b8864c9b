import type { VNode } from 'preact';
import { shortestName } from '../../../model/session-name.ts';
import type { ListedSession } from '../../protocol/messages.ts';
import { useList } from '../remote/remote-list.ts';

export const STATE_NAMES: Record<ListedSession['state'], string> = {
  waiting: 'Waiting',
  working: 'Working',
  idle: 'Idle',
  ended: 'Ended',
  elsewhere: 'In a plain claude',
};

export function confirmEnd(hasConversation: boolean): boolean {
  const after = hasConversation ? 'A message resumes it.' : 'It has no conversation yet, so it cannot be resumed.';
  return confirm(`End this session in every editor and terminal? ${after}`);
}

export function nameOf({ name, title }: Pick<ListedSession, 'name' | 'title'>): string {
  return name || title || 'Untitled session';
}

/** As little of the folder as tells it from the other sessions', which is all that fits on a phone. */
export function Place({ cwd, project = cwd, branch }: { cwd: string; project?: string; branch?: string }): VNode {
  const folders = useList().sessions.map((session) => session.project);
  return (
    <span class="folder" title={cwd}>
      {[shortestName(project, folders), branch].filter(Boolean).join(' · ')}
    </span>
  );
}
