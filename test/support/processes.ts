import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { BOTH_CLAUDES } from './paths.ts';

/** The living processes whose environment has this `HOME`, whoever their parent is by now. */
export function processesWithHome(home: string) {
  const found = existsSync('/proc/self/environ') ? fromProc(`HOME=${home}`) : fromPs(`HOME=${home}`);
  // Not a session: the runs that tell the models, version or login, the binary's own tools, and a fork before its exec.
  const isSession = ({ executable, command, pid }: (typeof found)[number]) =>
    BOTH_CLAUDES.some(({ path }) => executable === path) &&
    /^\S*claude(?!.* (--no-session-persistence|--version$|auth status$))/.test(command) &&
    found.find((other) => other.command === command)?.pid === pid;
  return found.map((entry) => ({ ...entry, isClaude: isSession(entry) }));
}

function fromProc(variable: string) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(variable)) return [];
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
        return [{ pid: Number(pid), command, executable: readlinkSync(`/proc/${pid}/exe`) }];
      } catch {
        return []; // It has just exited, or it is another user's.
      }
    });
}

/** On macOS `ps -E` prints the environment after the arguments. */
function fromPs(variable: string) {
  const ps = (...args: string[]) => {
    const table = execFileSync('/bin/ps', ['-xww', ...args], { encoding: 'utf8', maxBuffer: Infinity });
    return new Map([...table.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, rest = '']) => [Number(pid), rest]));
  };
  const withEnvironment = ps('-E', '-o', 'pid=,command=');
  const executables = ps('-o', 'pid=,comm=');
  return [...ps('-o', 'pid=,command=')]
    .filter(([pid, command]) => `${withEnvironment.get(pid)?.slice(command.length)} `.includes(` ${variable} `))
    .map(([pid, command]) => ({ pid, command, executable: executables.get(pid) }));
}
