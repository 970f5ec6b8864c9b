import { execFileSync } from 'node:child_process';
import { fstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from './errors.ts';
import { namesIn } from './files.ts';

// All that differs between Linux and macOS. The libraries that list processes give neither their environments nor the
// system's own start times, which locks and Claude Code's status files hold.

export interface ProcessFacts {
  isZombie: boolean;
  /** As the system words it. */
  started: string;
  parent: number;
  group: number;
  /** Whether it has called `setsid`, as a daemon does. */
  leadsSession: boolean;
  /** The pid of its session's leader. macOS does not tell. */
  session?: number;
}

export interface Platform {
  /** Throws where there is no such process, and also where the system cannot be asked. */
  inspect(pid: number): ProcessFacts;
  /** The pids of this user's processes that were started with `NAME=value` in their environment. */
  processesWith(variable: string): number[];
  /** Its program and arguments, with spaces between. Empty for a process that has gone. */
  commandLine(pid: number): string;
  /** Whether a process ignores SIGHUP, as under `nohup`. macOS does not tell. */
  ignoresHangup(pid: number): boolean | undefined;
  /** Whether this process has our stdin's pipe open for writing. macOS does not tell. */
  writesToOurStdin(pid: number): boolean;
  /** Whether our stdin is a file of which someone has read a part. macOS does not tell. */
  isStdinPartlyRead(): boolean;
  /** One spelling for the paths that the file system takes for the same. */
  spellPath(path: string): string;
  cacheFolder(home: string, env: NodeJS.ProcessEnv): string;
  /** Where an administrator puts the settings of the program with this name. */
  policyFolder(program: string): string;
}

export const linux: Platform = {
  inspect(pid) {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The command's name comes first, in brackets, and may hold anything.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const session = Number(fields[3]);
    return {
      isZombie: fields[0] === 'Z',
      started: fields[19] ?? '',
      parent: Number(fields[1]),
      group: Number(fields[2]),
      leadsSession: session === pid,
      session,
    };
  },
  processesWith: (variable) =>
    readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && readProc(pid, 'environ').split('\0').includes(variable)),
  commandLine: (pid) => readProc(pid, 'cmdline').replaceAll('\0', ' '),
  // SIGHUP is the mask's lowest bit.
  ignoresHangup: (pid) => /^SigIgn:\s*\w*[13579bdf]$/m.test(readProc(pid, 'status')),
  writesToOurStdin(pid) {
    const pipe = `ino:\t${fstatSync(0).ino}\n`;
    const isWriteEnd = (facts: string): boolean => facts.includes(pipe) && /^flags:\s*\d*1$/m.test(facts);
    return namesIn(`/proc/${pid}/fdinfo`).some((fd) => isWriteEnd(readProc(pid, `fdinfo/${fd}`)));
  },
  isStdinPartlyRead: () => /^pos:\s*[1-9]/.test(readProc(process.pid, 'fdinfo/0')),
  spellPath: (path) => path,
  cacheFolder: (home, env) => env.XDG_CACHE_HOME || join(home, '.cache'),
  policyFolder: (program) => join('/etc', program.toLowerCase().replaceAll(' ', '-')),
};

/** `ps` runs that command, and gives what it printed. */
export function macos(ps: (args: string[]) => string): Platform {
  return {
    inspect(pid) {
      const line = ps(['-o', 'stat=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'lstart=', '-p', String(pid)]).trim();
      const [state = '', parent, group, ...started] = line.split(/\s+/);
      if (started.length === 0) throw new Error(`ps printed ${JSON.stringify(line)}`);
      return {
        isZombie: state.startsWith('Z'),
        started: started.join(' '),
        parent: Number(parent),
        group: Number(group),
        leadsSession: state.includes('s'),
      };
    },
    // The environment follows the arguments, with spaces between.
    processesWith: (variable) =>
      ps(['-xEww', '-o', 'pid=', '-o', 'command='])
        .split('\n')
        .filter((line) => `${line} `.includes(` ${variable} `))
        .map((line) => Number.parseInt(line, 10))
        .filter((pid) => pid > 0),
    commandLine(pid) {
      try {
        return ps(['-ww', '-o', 'command=', '-p', String(pid)]);
      } catch {
        return '';
      }
    },
    ignoresHangup: () => undefined,
    writesToOurStdin: () => false,
    isStdinPartlyRead: () => false,
    spellPath: (path) => path.normalize('NFC'),
    cacheFolder: (home) => join(home, 'Library/Caches'),
    policyFolder: (program) => join('/Library/Application Support', program.replaceAll(' ', '')),
  };
}

export const platform: Platform = process.platform === 'linux' ? linux : macos(runPs);

/** In one language and time zone, so that every process reads the same start time. */
export function runPs(args: string[]): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return execFileSync('/bin/ps', args, { encoding: 'utf8', env, stdio: 'pipe', maxBuffer: 1 << 26 });
}

/** Empty for a process that has just exited, or that is another user's. */
function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return '';
    throw error;
  }
}
