import { readdirSync, readFileSync } from 'node:fs';
import type { Scene } from '../support/index.ts';

/** One line of the table. Tandem meets the target if `value` is no more than `most`. */
export interface Row {
  what: string;
  unit: 'ms' | 'MB' | '%';
  value: number;
  /** The figures that it is compared with, by name. */
  beside: Record<string, number>;
  target?: { rule: string; most: number };
}

export interface BenchOptions {
  rounds: number;
}

export type Section = (options: BenchOptions) => Promise<Row[]>;

export function median(values: number[]) {
  const middle = values.toSorted((a, b) => a - b)[values.length >> 1];
  if (middle === undefined || values.some(Number.isNaN)) throw new Error(`Nothing was measured: [${values}]`);
  return middle;
}

export async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The adapter's own processes: the scene's Node processes, without Claude Code and its commands. */
export function ownPids(world: Scene) {
  return world.processes().flatMap(({ pid, executable }) => (executable?.endsWith('/node') ? [pid] : []));
}

/** Proportional set size: a page that several processes share is split among them. */
export function pssMb(pids: number[]) {
  return sum(pids.map((pid) => kilobytes(`/proc/${pid}/smaps_rollup`, 'Pss'))) / 1024;
}

/** The sum of each process's highest resident size so far. */
export function peakMb(pids: number[]) {
  return sum(pids.map((pid) => kilobytes(`/proc/${pid}/status`, 'VmHWM'))) / 1024;
}

/** CPU time so far, over all threads. The scheduler counts nanoseconds, where `stat` has only ticks of 10 ms. */
export function cpuMs(pids: number[]) {
  const threads = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`));
  return sum(threads.map((thread) => Number.parseInt(readFileSync(`${thread}/schedstat`, 'utf8'), 10))) / 1e6;
}

function kilobytes(file: string, field: string) {
  return Number(readFileSync(file, 'utf8').match(new RegExp(`^${field}:\\s+(\\d+)`, 'm'))?.[1]);
}

function sum(values: number[]) {
  return values.reduce((total, value) => total + value, 0);
}
