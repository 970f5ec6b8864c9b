import type { Reply } from '../../model/cards.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { Mode } from '../../model/session.ts';
import type { Button } from './buttons.ts';

// No hook can approve a plan and clear the context. So the turn is ended, the conversation cleared, and the plan sent.

export const FRESH_START_MODE: Mode = 'acceptEdits';

export const FRESH_START: Button<Reply> = {
  optionId: 'clear-context',
  name: 'Yes, clear the context and accept edits',
  kind: 'allow_always',
  means: { type: 'refuse', message: 'Not in this conversation: the plan goes on in an empty one.', interrupt: true },
};

/** The plan is the model's text, so it goes as an attachment and not as the user's words. */
export function freshStartPrompts(plan: string): [clear: Prompt, implement: Prompt] {
  return [
    [{ type: 'text', text: '/clear' }],
    [
      { type: 'text', text: 'Implement this plan, which I have approved:' },
      { type: 'attachment', uri: 'plan.md', content: plan, encoding: 'utf8' },
    ],
  ];
}
