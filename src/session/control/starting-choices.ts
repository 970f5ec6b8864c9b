import { cachedCatalog } from '../../claude/install/catalog.ts';
import { DEFAULT, LARGE_CONTEXT, standsFor } from '../../claude/install/models.ts';
import { forbiddenModes, userDefaults } from '../../claude/install/settings.ts';
import type { ClaudeArguments } from '../../claude/process/arguments.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { lastChoices } from '../../claude/transcript/summary.ts';
import { type Choices, isStricter, type Mode, type SessionSpec } from '../../model/session.ts';
import type { StoredConversation } from '../../store/history.ts';
import type { SessionRecord } from '../../store/session-record.ts';

export interface StartingChoices {
  /** What Claude is started with. */
  chosen: Choices;
  /** What viewers see until Claude has said otherwise. */
  shown: Choices & { mode: Mode };
  /** The model of a stored conversation, which Claude is expected to go on with. */
  presumedModel?: string;
  /** The mode that it was left in, where that cannot be resumed. */
  lostMode?: Mode;
}

/** A new session has the user's defaults, and a stored one goes on as it was left. */
export function startingChoices(
  spec: SessionSpec,
  given: ClaudeArguments,
  stored: StoredConversation | undefined,
  recorded: SessionRecord['choices'],
): StartingChoices {
  const path = stored?.transcripts.at(-1)?.path;
  const last = path ? lastChoices(path) : {};
  // The transcript has the last word only if a plain `claude` has replied in it since.
  const { at = 0, ...choices } = (stored && recorded) ?? {};
  const newest = at > (last.repliedAt ?? 0) ? choices : { effort: last.effort };
  // A Claude that resumes goes on with the model by itself, but not with its larger context, nor with the effort.
  const kept: Choices = {
    mode: last.mode,
    model: last.model?.endsWith(LARGE_CONTEXT) ? last.model : undefined,
    ...setOf(newest),
  };
  const chosen = setOf({
    ...kept,
    ...given.choices,
    ...setOf({ model: spec.model, effort: spec.effort }),
    mode: undefined,
  });
  const env = claudeEnvironment(spec);
  const defaults = userDefaults(spec.cwd, env, given);
  const forbidden = forbiddenModes(spec.cwd, env, given);
  const asked = spec.mode ?? given.choices.mode;
  const isWidening = spec.hasStandingArgs && kept.mode && asked && isStricter(kept.mode, asked);
  const wanted = (isWidening ? undefined : asked) ?? kept.mode;
  // Bypass is never entered unasked.
  const isUnasked = wanted === 'bypassPermissions' && ![asked, defaults.mode].includes(wanted);
  const candidate = wanted ?? defaults.mode ?? 'auto';
  const mode = isUnasked || forbidden.includes(candidate) ? 'default' : candidate;
  const isDefault = last.model && standsFor(defaults.model ?? DEFAULT, last.model, cachedCatalog(spec));
  const presumedModel = chosen.model || isDefault ? undefined : last.model;
  return {
    // Left to itself, a Claude that resumes could take a wider mode than the one that viewers see.
    chosen: setOf({ ...chosen, mode: stored ? mode : wanted }),
    shown: { ...defaults, ...setOf({ model: presumedModel }), ...chosen, mode },
    presumedModel,
    lostMode: stored && wanted !== mode ? wanted : undefined,
  };
}

function setOf(choices: Choices): Choices {
  return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
}
