import { describe, expect, test } from 'vitest';
import { addContext, passThrough } from '../../src/claude/hooks/replies.ts';
import { type QuestionCall, routeQuestion } from '../../src/session/asking/question-route.ts';
import { FORBIDDEN_DECISION, FORBIDDEN_REPLY } from '../support/forbidden-decision.ts';
import { question, WHICH_DATABASE } from '../support/questions.ts';
import { importsOf, type Source, source, sourcesIn } from '../support/sources.ts';

const EXEMPT = 'test/support/forbidden-decision.ts';

describe('the forbidden decision', () => {
  const files = sourcesIn('bin', 'src', 'test');
  const word = FORBIDDEN_DECISION;
  // As a string of its own, also inside JSON in a string, or in any form after the key.
  const spelling = new RegExp(`['"\`]${word}\\\\*['"\`]|permissionDecision\\W+${word}\\b`, 'i');
  const trips = ({ code }: Source) => spelling.test(code);

  test('is spelled in no source and no test, but for the one file that holds it', () => {
    expect(files.filter(trips).map(({ path }) => path)).toEqual([EXEMPT]);
  });

  test('is imported from there by this test and by one control at most', () => {
    const importers = files.filter((file) => importsOf(file).includes(EXEMPT)).map(({ path }) => path);
    const controls = importers.filter((path) => path !== 'test/project/tripwire.quick.test.ts');
    expect(importers).toContain('test/project/tripwire.quick.test.ts');
    expect(controls.join(' ')).toMatch(/^(test\/\S+\.test\.ts)?$/);
  });

  test.each([
    `return { permissionDecision: '${word}' };`,
    `const decision = "${word}"; reply({ permissionDecision: decision });`,
    `type Decision = 'allow' | /* or */ '${word}';`,
    `exec(${JSON.stringify(`echo ${JSON.stringify(FORBIDDEN_REPLY)}`)});`,
    `post('http://127.0.0.1/', \`${word}\`);`,
    `const slashes = /\\/*/; use('${word}'); /* */`,
  ])('trips the wire in %s', (code) => {
    expect(trips(source('src/a.ts', code))).toBe(true);
  });

  test.each([`// Never '${word}'.`, `/* permissionDecision: "${word}" */`, `const html = '<script ${word} src=a>';`])(
    'does not trip it in %s',
    (code) => {
      expect(trips(source('src/a.ts', code))).toBe(false);
    },
  );
});

describe('a reply with no opinion', () => {
  const hasDecision = (wire: string) => wire.includes('"permissionDecision"');
  const routed = (call: Partial<QuestionCall>) =>
    routeQuestion({
      toolName: 'AskUserQuestion',
      input: { questions: [WHICH_DATABASE, question('Which region?', ['EU', 'US'])] },
      stored: () => ({ answers: [] }),
      chatViewer: undefined,
      ...call,
    }).reply;
  const oneStored = () => ({ answers: [{ picked: ['SQLite'] }] });
  const failing = () => {
    throw new Error('The disk has gone');
  };

  test.each([
    ['passing through', passThrough()],
    ['added context', addContext('PreToolUse', 'Something to know')],
    ['a question on its way to a card', routed({})],
    ['a partly stored question', routed({ stored: oneStored })],
    ['a partly stored question with a hint', routed({ stored: oneStored, hintAtStored: true })],
    ['another tool', routed({ toolName: 'Bash', chatViewer: 'chat' })],
    ['input that is no question', routed({ input: 7, chatViewer: 'chat' })],
    ['an error in routing', routed({ stored: failing })],
  ])('has no decision key as serialised: %s', (_, reply) => {
    expect(JSON.stringify(reply)).not.toSatisfy(hasDecision);
  });

  test.each([
    ['the forbidden one', FORBIDDEN_REPLY],
    ['a null', { hookSpecificOutput: { permissionDecision: null } }],
    ['a denial', routed({ chatViewer: 'chat' })],
  ])('would be caught with a decision: %s', (_, reply) => {
    expect(JSON.stringify(reply)).toSatisfy(hasDecision);
  });
});
