import type { Card, CardOption } from '../../src/model/cards.ts';
import type { Question } from '../../src/model/questions.ts';
import type { ToolCall } from '../../src/model/tools.ts';

// Cards as plain values, for testing the pure functions that read and draw them.

const REFUSE: CardOption = { id: 'no', label: 'No', effect: 'refuse' };
const APPROVALS: CardOption[] = [
  { id: 'yes', label: 'Yes', effect: 'allow' },
  { id: 'always', label: 'Yes, always', effect: 'allow-more' },
  REFUSE,
];
const BASE = { id: 'card', title: 'A title', explanation: '', options: [REFUSE] };

function call(input: Record<string, unknown>, more: Partial<ToolCall> = {}): ToolCall {
  const facts = { locations: [], details: [], result: [] };
  return { id: 'card', name: 'Bash', kind: 'other', title: 'A title', status: 'pending', input, ...facts, ...more };
}

export function questionCard(...questions: Question[]): Card {
  return { ...BASE, kind: 'question', call: call({ questions }), questions };
}

export function permissionCard(input: Record<string, unknown>, more?: Partial<ToolCall>): Card {
  return { ...BASE, kind: 'permission', options: APPROVALS, call: call(input, more) };
}

export function planCard(plan: string): Card {
  return { ...BASE, kind: 'plan', options: APPROVALS, call: call({}), plan };
}

export function formCard(properties: object, required: string[] = []): Card {
  return { ...BASE, kind: 'form', server: 'server', message: 'Fill this in', schema: { properties, required } };
}

export function dialogCard(text: string): Card {
  return { ...BASE, kind: 'dialog', text, options: [{ id: 'go', label: 'Go on', effect: 'choose' }, REFUSE] };
}
