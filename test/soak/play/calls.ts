import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ModelRequest, type ToolUse, text, toolUse } from '../../../src/testing/index.ts';
import { ask, question } from '../../support/questions.ts';
import { RAN } from '../checks/answers.ts';
import type { CallKind, Mode } from '../draw/steps.ts';
import type { Call, Turn } from '../record.ts';
import { OPTIONS } from '../words.ts';

const SCHEDULES = '.claude/scheduled_tasks.json';
/** Claude watches its file of schedules only if that has one when it starts. */
const DISTANT_SCHEDULE = { id: 'ffffffff', cron: '0 0 29 2 *', prompt: 'Leap day', recurring: true };
const OVERDUE_MS = 10 * 60_000;

export const startingFiles = () => ({
  'notes.txt': 'Some notes.\n',
  [SCHEDULES]: JSON.stringify({ tasks: [{ ...DISTANT_SCHEDULE, createdAt: Date.now() }] }),
});

/** An agent's task and a schedule's prompt name their turn without its tag, which only its prompt has. */
export const agentTask = ({ tag }: Turn) => `Do job_${tag}`;
export const scheduledPrompt = ({ tag }: Turn) => `Time for tick_${tag}`;

/** The file that a call writes if it is allowed to. */
export const fileOf = ({ id }: Call) => `${id}.txt`;
const gateOf = ({ tag }: Turn) => `gate_${tag}`;

export function mustAsk(kind: CallKind, mode: Mode) {
  if (kind === 'write' || kind === 'workflow') return mode === 'default';
  return kind !== 'read' && kind !== 'subagent';
}

export function toolUseFor(call: Call, folder: string): ToolUse {
  const { id, shape, message } = call;
  const use = (name: string, input: object) => toolUse(name, input, { id });
  const file = fileOf(call);
  switch (shape.kind) {
    case 'read':
      return use('Read', { file_path: 'notes.txt' });
    case 'write':
      return use('Write', { file_path: join(folder, file), content: RAN });
    case 'command':
      return use('Bash', { command: `echo ran >> ${file}` });
    case 'endless command':
      return use('Bash', { command: `echo ran >> ${file}; tail -f ${file}` });
    case 'question':
      return { ...ask(question('Which tree?', OPTIONS)), id };
    case 'plan':
      return use('ExitPlanMode', {});
    case 'background command':
      return use('Bash', {
        command: `until [ -e ${gateOf(message.turn)} ]; do sleep 0.2; done`,
        run_in_background: true,
      });
    case 'subagent':
      return use('Agent', { description: 'A job', prompt: agentTask(message.turn), subagent_type: 'general-purpose' });
    case 'workflow': {
      const meta = "export const meta = { name: 'job', description: 'A job', phases: [] };";
      return use('Workflow', { script: `${meta}\nreturn await agent('${agentTask(message.turn)}');` });
    }
  }
}

/** It has no label, as a notice that quotes it must not pass for the main conversation's text. */
export function agentReport({ toolNames }: ModelRequest) {
  const report = 'The job is done.';
  // In Auto mode a report counts only as this call.
  return [toolNames.includes('SubagentHandback') ? toolUse('SubagentHandback', { message: report }) : text(report)];
}

export function endBackgroundCommand(turn: Turn, folder: string) {
  writeFileSync(join(folder, gateOf(turn)), '');
}

/** A schedule that is overdue fires within a second, where one made by a call would wait for the next minute. */
export function fireSchedule(turn: Turn, folder: string) {
  const id = turn.tag.replace(/\D/g, '').padStart(8, '0');
  const due = { id, cron: '* * * * *', prompt: scheduledPrompt(turn), createdAt: Date.now() - OVERDUE_MS };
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
