import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ModelRequest, type ToolUse, text, toolUse } from '../../../src/testing/index.ts';
import { ask, question } from '../../support/questions.ts';
import { RAN } from '../checks/answers.ts';
import type { CallShape, Mode } from '../draw/plans.ts';
import type { Call, Round } from '../record.ts';
import { CUES, OPTIONS } from '../words.ts';

const SCHEDULES = '.claude/scheduled_tasks.json';
/** Claude watches its file of schedules only if that has one when it starts. */
const DISTANT_SCHEDULE = { id: 'ffffffff', cron: '0 0 29 2 *', prompt: 'Leap day', recurring: true };
const OVERDUE_MS = 10 * 60_000;

export const startingFiles = () => ({
  'notes.txt': 'Some notes.\n',
  [SCHEDULES]: JSON.stringify({ tasks: [{ ...DISTANT_SCHEDULE, createdAt: Date.now() }] }),
});

export const agentTask = ({ number }: Round) => `Do job_${number}.`;
export const scheduledPrompt = ({ number }: Round) => `Time for tick_${number}.`;

/** The file that a call writes if it is allowed to. */
export const fileOf = ({ id }: Call) => `${id}.txt`;
/** The file that a slow or a background command waits for. */
export const gateOf = (owner: Call | Round) => `${'id' in owner ? owner.id : owner.number}.end`;

export function mustAsk({ kind, answeredBy }: CallShape, mode: Mode) {
  if (kind === 'write' || kind === 'workflow') return mode === 'default';
  return kind !== 'read' && kind !== 'subagent' && answeredBy !== 'hook';
}

export function toolUseFor(call: Call, folder: string): ToolUse {
  const { id, shape, message } = call;
  const use = (name: string, input: object) => toolUse(name, input, { id });
  const file = fileOf(call);
  const run = `echo ran >> ${file}`;
  const linger = `until [ -e ${gateOf(shape.kind === 'slow command' ? call : message.round)} ]; do sleep 0.2; done`;
  const description = shape.answeredBy === 'hook' ? CUES.allow : undefined;
  switch (shape.kind) {
    case 'read':
      return use('Read', { file_path: 'notes.txt' });
    case 'write':
      return use('Write', { file_path: join(folder, file), content: RAN });
    case 'command':
      return use('Bash', { command: run, description });
    case 'slow command':
      return use('Bash', { command: `${run}; ${linger}`, description });
    case 'question':
      return { ...ask(question(`Which tree for ${id}?`, OPTIONS)), id };
    case "mod's question":
      return use('Bash', { command: `${CUES.consult} ${id}` });
    case 'plan':
      return use('ExitPlanMode', {});
    case 'background command':
      return use('Bash', { command: linger, run_in_background: true });
    case 'subagent':
      return use('Agent', { description: 'A job', prompt: agentTask(message.round), subagent_type: 'general-purpose' });
    case 'workflow': {
      const meta = "export const meta = { name: 'job', description: 'A job', phases: [] };";
      return use('Workflow', { script: `${meta}\nreturn await agent('${agentTask(message.round)}');` });
    }
  }
}

/** It has no label, as a notice that quotes it must not pass for the main conversation's text. */
export function agentReport({ toolNames }: ModelRequest) {
  const report = 'The job is done.';
  // In Auto mode a report counts only as this call.
  return [toolNames.includes('SubagentHandback') ? toolUse('SubagentHandback', { message: report }) : text(report)];
}

/** A schedule that is overdue fires within a second, where one made by a call would wait for the next minute. */
export function fireSchedule(round: Round, folder: string) {
  const id = String(round.number).padStart(8, '0');
  const due = { id, cron: '* * * * *', prompt: scheduledPrompt(round), createdAt: Date.now() - OVERDUE_MS };
  const tasks = [{ ...DISTANT_SCHEDULE, createdAt: Date.now() }, due];
  writeFileSync(join(folder, SCHEDULES), JSON.stringify({ tasks }));
}

/** Claude Code offers a plan only from the file that it has named to the model. */
export function writePlan({ body }: ModelRequest) {
  const path = JSON.stringify(body.messages)
    .match(/\/[^\s"\\]+\/plans\/[\w-]+\.md/g)
    ?.at(-1);
  if (!path) throw new Error('Claude is not in Plan mode');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'Do one thing, then the other.');
}
