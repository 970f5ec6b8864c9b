// The part of Claude Code's API for mods that this one uses. Claude Code writes the whole into a loaded mod's folder.

import type { ListedCommand, Measure, State } from '../protocol.ts';

export interface Engine {
  env: { get(name: string): Promise<string | undefined>; set(name: string, value?: string): Promise<unknown> };
  http: {
    fetch(
      url: string,
      init: { method: 'POST'; socketPath: string; body: string; timeoutMs: number },
    ): Promise<{ ok: boolean; text: string }>;
  };
  prompt: { read(): Promise<{ text: string }>; fill(box: { text: string }): Promise<{ isFilled: boolean }> };
  settings: { read(setting: { key: string }): Promise<unknown> };
  command: { list(): Promise<ListedCommand[]> };
  tool: {
    call(call: { tool: 'TaskStop'; task_id: string }): Promise<{ deny?: string; isError?: boolean; text?: string }>;
  };
  session: {
    id(): Promise<string>;
    messages(which: { id: string } | { after: string }): Promise<unknown[] | { deny: string }>;
    load(conversation: { id: string; messages: unknown[] }): Promise<{ skip?: string }>;
    model(): Promise<string>;
    root(): Promise<string>;
    usage(): Promise<Omit<Measure, 'conversationId'>>;
    append(row: { message: { type: 'system'; content: [{ type: 'text'; text: string }] } }): Promise<unknown>;
  };
}

export interface Row {
  uuid: string;
  agentId?: string;
  door: string;
  origin: { kind: string; model?: string };
  message: { name?: string; isMeta?: boolean; content: { type: string; text?: string }[] };
}

export interface Step {
  turnId: string;
  index: number;
  agentId?: string;
  effort?: string | number;
}

export type Chunk =
  { kind: 'text' | 'thinking'; index: number; text: string } | { kind: 'tool' | 'input' | 'stop' | 'engine' };

type StepResult = { usage: unknown };

/** Each event's input, and what passing it on gives. */
interface Events {
  'session.start': [unknown, unknown];
  'session.state': [State, unknown];
  'session.measure': [{ changed: string[] }, unknown];
  'session.append': [Row, unknown];
  'session.load': [{ id?: string; messages?: unknown[] }, { skip?: string }];
  'tool.check': [{ tool_use_id?: string; input: unknown }, { decision: string }];
  'turn.complete': [{ agentId?: string; reason: 'answer' | 'aborted' | 'refusal' | 'error' }, unknown];
}

type Hook<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name][0],
  next: ((event: Events[Name][0]) => Promise<Events[Name][1]>) & { origin?: { plugin: string } },
) => Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): void;
  (
    name: 'turn.step',
    hook: (
      $: Engine,
      step: Step,
      next: (step: Step) => AsyncIterable<Chunk> & { result: Promise<StepResult> },
    ) => AsyncGenerator<Chunk, StepResult>,
  ): void;
}
