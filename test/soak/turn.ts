import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  ask,
  hold,
  type ModelRequest,
  pause,
  question,
  type Reply,
  type ToolResult,
  type ToolUse,
  text,
  thinking,
  toolUse,
} from '../support/index.ts';
import { PROMPTS, type Step } from './steps.ts';

/** Names a session and a turn. Every prompt, line and call carries one, so nothing can pass for another turn's. */
export const TAG = /s\d+t\d+z/g;

export const LABELS = ['Amber', 'Birch', 'Cedar'];

/** One turn: what the model says in it, and what the model and the user have done so far. */
export class Turn {
  readonly prompt: string;
  readonly opening: string[];
  readonly closing: string[];
  readonly call: ToolUse | undefined;
  /** Keeps the model's last message open, where the step says so. */
  readonly ending = hold();
  /** Each request that began with this turn's prompt. */
  readonly deliveries: { prompt: string; remembers: Set<string> }[] = [];
  /** What the model was told of the call, in this turn or a later one. */
  readonly results: ToolResult[] = [];
  /** Whether the user has sent an answer to the card. */
  answered = false;
  completed = false;

  constructor(
    readonly tag: string,
    readonly step: Step,
    readonly mode: string,
    folder: string,
  ) {
    this.prompt = PROMPTS[step.prompt].replace('$', tag);
    // Pairs of equal lines catch a merge that takes a repeat for an echo.
    const lines = (part: string) => Array.from({ length: step.lines }, (_, n) => `${tag} ${part} ${n >> 1}`);
    this.opening = lines('opening');
    this.closing = step.call === 'none' ? [] : lines('closing');
    this.call = this.callFor(`${folder}/${this.file}`);
    if (!step.disruption?.held) this.ending.release();
  }

  /** The file that the call writes, if it is allowed to. */
  get file() {
    return `${this.tag}.txt`;
  }

  get hasCard() {
    const { call } = this.step;
    return call === 'write' ? this.mode === 'default' : call !== 'none' && call !== 'read';
  }

  /** Whether the command, once allowed, runs until it is stopped. */
  get runsForGood() {
    const { call, allows, disruption } = this.step;
    return call === 'command' && allows && disruption?.after === 'command';
  }

  get picked() {
    return LABELS[this.step.pick] as string;
  }

  replyToPrompt(request: ModelRequest): Reply {
    const conversation = JSON.stringify(request.body.messages);
    this.deliveries.push({ prompt: request.prompt, remembers: new Set(conversation.match(TAG)) });
    if (this.step.call === 'plan') writePlan(conversation);
    const thought = this.step.thinks ? [thinking('Let me think.')] : [];
    const rest = this.call ? [this.call, pause(this.step.lateEndMs)] : [this.ending];
    return [...thought, this.streamed(this.opening), ...rest];
  }

  replyToResult(): Reply {
    return [this.streamed(this.closing), this.ending];
  }

  /** The first line ends with a delta, so it can be shown while the stream is held. */
  private streamed([first, ...others]: string[]) {
    return text([`${first}\n`, ...(others.join('\n').match(new RegExp(`.{1,${this.step.deltaLength}}`, 'gs')) ?? [])]);
  }

  private callFor(path: string) {
    const id = `toolu_${this.tag}`;
    switch (this.step.call) {
      case 'none':
        return undefined;
      case 'read':
        return toolUse('Read', { file_path: 'notes.txt' }, { id });
      case 'write':
        return toolUse('Write', { file_path: path, content: 'ran\n' }, { id });
      case 'command': {
        const command = `echo ran >> ${this.file}${this.runsForGood ? `; tail -f ${this.file}` : ''}`;
        return toolUse('Bash', { command }, { id });
      }
      case 'question':
        return { ...ask(question('Which tree?', LABELS)), id };
      case 'plan':
        return toolUse('ExitPlanMode', {}, { id });
    }
  }
}

/** Claude Code offers a plan only from the file that it has named to the model. */
function writePlan(conversation: string) {
  const path = conversation.match(/\/[^\s"\\]+\/plans\/[\w-]+\.md/g)?.at(-1);
  if (!path) throw new Error('Claude is not in Plan mode');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'Do one thing, then the other.');
}
