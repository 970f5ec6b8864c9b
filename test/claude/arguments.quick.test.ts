import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { splitClaudeArgs } from '../../src/claude/process/arguments.ts';
import { opensSession } from '../../src/claude/process/invocation.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const ID = '3f2a0000-0000-4000-8000-000000000001';
const split = (line: string) => splitClaudeArgs(line.split(' '), '/');

describe("the user's arguments for Claude", () => {
  test.each([
    ['--model opus --effort=high --verbose', { choices: { model: 'opus', effort: 'high' }, rest: ['--verbose'] }],
    ['--permission-mode manual', { choices: { mode: 'default' }, rest: [] }],
    ['--dangerously-skip-permissions --permission-mode=plan', { choices: { mode: 'bypassPermissions' } }],
    [`--session-id=${ID} hello`, { sessionId: ID, prompt: 'hello', rest: [] }],
    ['--settings {"model":"haiku"}', { settings: { model: 'haiku' }, rest: [] }],
    ['-c hello', { resumeArgs: ['-c'], prompt: 'hello' }],
    ['-r abc --fork-session', { resumeArgs: ['-r', 'abc', '--fork-session'], prompt: undefined }],
    ['--resume --ide', { resumeArgs: ['--resume'], rest: ['--ide'] }],
    ['-cdhooks --from-pr=7', { resumeArgs: ['-c', '--from-pr=7'], rest: ['-dhooks'] }],
    ['--add-dir a b --model opus hello', { rest: ['--add-dir', 'a', 'b'], prompt: 'hello' }],
    ['--append-system-prompt --continue', { rest: ['--append-system-prompt', '--continue'], resumeArgs: [] }],
    ['--added-next-month value', { rest: ['--added-next-month', 'value'], prompt: undefined }],
    ['--tools Bash -- --model', { rest: ['--tools', 'Bash'], prompt: '--model' }],
  ])('%s', (line, expected) => {
    expect(split(line)).toMatchObject(expected);
  });

  test.each([
    ['--model', '--model needs a value'],
    ['--permission-mode careful', 'Use one of: manual, acceptEdits'],
    ['--session-id 7', 'not a UUID'],
    ['--settings {nope}', 'cannot be read as JSON'],
    ['--settings missing.json', '/missing.json does not exist'],
    ['fix the bug', 'put it in quotes'],
  ])('%s is refused', (line, message) => {
    expect(() => split(line)).toThrow(message);
  });

  test('a settings file is read from the working folder', () => {
    const cwd = temporaryFolder();
    writeFileSync(join(cwd, 'mine.json'), '\uFEFF{"model": "haiku"}');
    writeFileSync(join(cwd, 'list.json'), '[]');
    expect(splitClaudeArgs(['--settings', 'mine.json'], cwd).settings).toEqual({ model: 'haiku' });
    expect(() => splitClaudeArgs(['--settings', 'list.json'], cwd)).toThrow('must hold a JSON object');
  });

  test.each([
    ['--continue', true],
    ['--name mcp', true],
    ['--system-prompt -p', true],
    ['-cp hello', false],
    ['mcp list', false],
    ['--version', false],
  ])('whether %s opens a session', (line, expected) => {
    expect(opensSession(line.split(' '))).toBe(expected);
  });
});
