import { asFieldsList, asText, asTexts, type Fields } from '../../lib/fields.ts';
import { isMode, MODE_LABELS } from '../../model/session.ts';

/** One of Claude's "always" suggestions, handed back as it came, or a change of mode. */
export type PermissionUpdate = { type: string; [field: string]: unknown };

const DURATIONS = new Map([
  ['session', 'for this session'],
  ['cliArg', 'for this session'],
  ['localSettings', 'in this project from now on'],
  ['projectSettings', 'for everyone in this project from now on'],
  ['userSettings', 'in all projects from now on'],
]);

/** A button's label that says what the update grants and for how long, or `undefined` if that is not certain. */
export function describeSuggestion(update: PermissionUpdate): string | undefined {
  const duration = DURATIONS.get(asText(update.destination));
  const grant = describeGrant(update);
  return grant && duration ? `${grant} ${duration}` : undefined;
}

function describeGrant({ type, mode, behavior, rules, directories }: PermissionUpdate): string | undefined {
  if (type === 'setMode' && isMode(mode)) {
    return mode === 'acceptEdits' ? 'Allow all edits' : `Switch to ${MODE_LABELS[mode].name} mode`;
  }
  if (type === 'addDirectories') return listed('Allow access to', asTexts(directories));
  if (type === 'addRules' && behavior === 'allow') return listed('Allow', asFieldsList(rules).map(describeRule));
  return undefined;
}

function listed(verb: string, items: string[]): string | undefined {
  return items.length > 0 && items.every(Boolean) ? `${verb} ${items.join(' and ')}` : undefined;
}

function describeRule({ toolName, ruleContent }: Fields): string {
  const [tool, rule] = [asText(toolName), asText(ruleContent)];
  if (!tool) return '';
  if (!rule) return `every use of ${tool}`;
  if (tool === 'Bash') {
    const prefix = /^([^*]+)[: ]\*$/.exec(rule)?.[1];
    if (prefix) return `commands that start with "${prefix}"`;
    return rule.includes('*') ? `commands that match "${rule}"` : `the command "${rule}"`;
  }
  if (tool === 'WebFetch' && rule.startsWith('domain:')) return `fetching from ${rule.slice('domain:'.length)}`;
  // In a rule, an absolute path begins with two slashes.
  const files = rule.replace(/^\/\//, '/').replace(/^(.*)\/\*\*$/, 'everything in $1/');
  if (tool === 'Read') return `reading ${files}`;
  return tool === 'Edit' ? `editing ${files}` : `${tool}(${rule})`;
}
