import { describe, expect, test } from 'vitest';
import { checkAnswer, checkDelivery, checkExplanation, checkText } from './checks.ts';
import { soak } from './soak.ts';
import type { Step } from './steps.ts';
import { Turn } from './turn.ts';

test('four sessions come through a seeded run of cards, mode changes, cancels and kills', {
  timeout: 300_000,
}, async () => {
  const counts = await soak({ seed: 2, turns: 32, sessions: 4 });

  expect(counts.turns).toBe(32);
  expect(Object.keys(counts).sort()).toEqual(['cancel', 'cards', 'kill claude', 'kill host', 'mode changes', 'turns']);
});

describe("the soak's checks notice", () => {
  const turnWith = (step: Partial<Step>, state: Partial<Turn>) =>
    Object.assign(new Turn('s1t1z', { prompt: 'plain', lines: 3, pick: 0, ...step } as Step, 'default', '/'), state);
  const said = (...numbers: number[]) =>
    numbers.map((number) => ({
      sessionUpdate: 'agent_message_chunk' as const,
      content: { type: 'text' as const, text: `s1t1z opening ${number}\n` },
    }));

  test('text that is lost, doubled, reordered, or late for its card', () => {
    const turn = turnWith({ call: 'none' }, { completed: true });
    checkText(turn, said(0, 0, 1));
    for (const updates of [said(0, 1), said(0, 0, 1, 1), said(0, 1, 0)])
      expect(() => checkText(turn, updates)).toThrow('lost, doubled or reordered');
    expect(() => checkExplanation(turn, said(0, 0))).toThrow('before its explanation');
  });

  test('a prompt that is doubled or changed, and a conversation that has lost its past', () => {
    const whole = { prompt: 'Please do s1t1z.', remembers: new Set<string>() };
    const delivered = (...deliveries: Turn['deliveries']) => turnWith({}, { deliveries });
    checkDelivery(delivered(whole), undefined);
    expect(() => checkDelivery(delivered(whole, whole), undefined)).toThrow('more than once');
    expect(() => checkDelivery(delivered({ ...whole, prompt: `x${whole.prompt}` }), undefined)).toThrow('arrived as');
    expect(() => checkDelivery(delivered(whole), delivered())).toThrow('has lost turn');
  });

  test('an answer that the user did not give, and a command that ran although it was refused', () => {
    const told = (text: string, answered: boolean) =>
      turnWith({ call: 'question' }, { answered, results: [{ toolUseId: '', text, isError: false }] });
    checkAnswer(told('Amber', true), undefined);
    expect(() => checkAnswer(told('Birch', true), undefined)).toThrow('Wrong answer');
    expect(() => checkAnswer(told('Amber', false), undefined)).toThrow('Wrong answer');
    const refused = turnWith({ call: 'command', allows: false }, { answered: true });
    expect(() => checkAnswer(refused, 'ran\n')).toThrow('Wrong answer');
  });
});
