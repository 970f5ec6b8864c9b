import { LARGE_CONTEXT } from '../../claude/install/models.ts';
import { forbiddenModes, userDefaults } from '../../claude/install/settings.ts';
import { needsLaunchFlag } from '../../claude/keyboard/mode-cycle.ts';
import type { ClaudeArguments } from '../../claude/process/arguments.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { lastChoices } from '../../claude/transcript/last-choices.ts';
import type { Choices, Mode, SessionSpec } from '../../model/session.ts';
import type { StoredConversation } from '../../store/history.ts';
import { choicesSince } from '../../store/session-choices.ts';

export interface StartingChoices {
  /** What Claude is started with. */
  chosen: Choices;
  /** What viewers see until Claude has said otherwise. */
  shown: Choices & { mode: Mode };
  /** The model of a stored conversation, which Claude is expected to go on with. */
  presumedModel?: string;
}

/** A new session has the user's defaults, and a stored one goes on as it was left. */
export function startingChoices(
  spec: SessionSpec,
  given: ClaudeArguments,
  stored?: StoredConversation,
): StartingChoices {
  const { mode, model, effort } = spec;
  const path = stored?.transcripts.at(-1)?.path;
  const last = path ? lastChoices(path) : {};
  // A Claude that resumes goes on with the model by itself, but not with its larger context, nor with the effort.
  const kept = stored && {
    ...(last.model?.endsWith(LARGE_CONTEXT) && { model: last.model }),
    ...(choicesSince(spec.id, last.repliedAt) ?? (last.effort ? { effort: last.effort } : {})),
  };
  const chosen = {
    ...kept,
    ...given.choices,
    ...(mode && { mode }),
    ...(model && { model }),
    ...(effort && { effort }),
  };
  const env = claudeEnvironment(spec);
  const defaults = userDefaults(spec.cwd, env);
  const forbidden = forbiddenModes(spec.cwd, given.settings, env);
  // Bypass is never entered unasked.
  const lastMode = last.mode && !needsLaunchFlag(last.mode, undefined) ? last.mode : undefined;
  const candidates: (Mode | undefined)[] = [chosen.mode, lastMode, defaults.mode ?? 'auto'];
  const shownMode = candidates.find((candidate) => candidate && !forbidden.includes(candidate)) ?? 'default';
  const presumedModel = chosen.model ? undefined : last.model;
  return {
    // Left to itself, a Claude that resumes could take a wider mode than the one that viewers see.
    chosen: stored ? { ...chosen, mode: shownMode } : chosen,
    shown: { ...defaults, ...(presumedModel && { model: presumedModel }), ...chosen, mode: shownMode },
    presumedModel,
  };
}
