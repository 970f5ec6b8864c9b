import { realFolder } from '../../lib/files.ts';
import { branchOf } from '../../lib/repository.ts';
import type { SessionSpec, SessionStatus } from '../../model/session.ts';
import type { StoredConversation } from '../../store/history.ts';

type Whereabouts = Pick<SessionStatus, 'cwd' | 'branch'>;

/** For a Claude that works in `folder`. The session's own folder keeps its spelling, by which a viewer knows it. */
export function whereabouts({ cwd: startedIn }: SessionSpec, folder: string): Whereabouts {
  const cwd = realFolder(folder) === realFolder(startedIn) ? startedIn : folder;
  return { cwd, branch: branchOf(cwd) };
}

/** A conversation that was in a worktree goes back into it. */
export function firstWhereabouts(spec: SessionSpec, stored: StoredConversation | undefined): Whereabouts {
  return whereabouts(spec, stored && stored.workingFolder !== stored.cwd ? stored.workingFolder : spec.cwd);
}
