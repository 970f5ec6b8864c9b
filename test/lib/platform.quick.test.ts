import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isTrusted } from '../../src/claude/install/trust.ts';
import { folderName } from '../../src/claude/transcript/file/locations.ts';
import { lockOwner, tryLock } from '../../src/lib/lock.ts';
import { linux, macos, type Platform, platform, runPs } from '../../src/lib/platform.ts';
import { identify, isRunning, loginEnvironment, processesWith, signalUnlessNohup } from '../../src/lib/processes.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const IS_LINUX = process.platform === 'linux';
/** The `ps` of Linux takes what that of macOS does, but has `e` for `-E`. */
const MACOS = macos((args) => runPs(args.map((arg) => (IS_LINUX && arg === '-xEww' ? 'xeww' : arg))));

function runOn(other: Platform) {
  const real = { ...platform };
  Object.assign(platform, other);
  onTestFinished(() => void Object.assign(platform, real));
}

/** A process that echoes its input. */
async function start({ nohup = false, detached = false, env = {} } = {}) {
  const script = `${nohup ? 'trap "" HUP;' : ''} while read line; do echo; done`;
  const child = spawn('/bin/sh', ['-c', script], { detached, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  expect(await responds(child)).toBe(true);
  return { child, pid: child.pid ?? 0 };
}

function responds(child: ChildProcess) {
  child.stdin?.on('error', () => {}).write('\n');
  return new Promise((resolve) => child.on('exit', () => resolve(false)).stdout?.on('data', () => resolve(true)));
}

describe.each([
  { name: 'Linux', side: { ...linux }, canRun: IS_LINUX },
  { name: 'macOS', side: MACOS, canRun: existsSync('/bin/ps') },
])('as on $name', ({ side, canRun }) => {
  const it = test.runIf(canRun);

  it('a process is running until it exits, and its pid with another start time is not', async () => {
    runOn(side);
    const { child, pid } = await start();
    const started = identify(pid)?.started ?? '';
    expect([isRunning({ pid, started }), isRunning({ pid, started: `${started}0` })]).toEqual([true, false]);
    child.kill();
    await once(child, 'exit');
    expect([isRunning({ pid, started }), identify(pid)]).toEqual([false, undefined]);
  });

  it('a daemon is told from a child', async () => {
    runOn(side);
    const [daemon, child] = [await start({ detached: true }), await start()];
    expect(identify(daemon.pid)).toMatchObject({ leadsSession: true, group: daemon.pid, parent: process.pid });
    expect(identify(child.pid)).toMatchObject({ leadsSession: false, group: identify(process.pid)?.group });
  });

  it('a process is found by a whole variable, also one with a space', async () => {
    runOn(side);
    const value = `${temporaryFolder()}/my home`;
    const { pid } = await start({ env: { MARK: value } });
    await start({ env: { MARK: `${value}s` } });
    expect(processesWith(`MARK=${value}`)).toEqual([pid]);
  });

  it('what runs under nohup is spared, and the rest is ended', async () => {
    runOn(side);
    const processes = [await start({ nohup: true }), await start()];
    for (const { pid } of processes) signalUnlessNohup(pid, 'SIGKILL');
    expect(await Promise.all(processes.map(({ child }) => responds(child)))).toEqual([true, false]);
  });
});

describe.each([
  ['fails', () => runPs(['-o', 'no-such-column='])],
  ['prints nothing', () => ''],
])('where ps %s', (_, ps) => {
  test('a living owner keeps its lock', () => {
    const lock = join(temporaryFolder(), 'lock');
    tryLock(lock);
    runOn(macos(ps));
    expect([tryLock(lock), lockOwner(lock)?.pid, readdirSync(lock).length]).toEqual([undefined, process.pid, 1]);
  });

  test('a dead process is still dead', async () => {
    const { child, pid } = await start();
    child.kill();
    await once(child, 'exit');
    runOn(macos(ps));
    expect(isRunning({ pid, started: 'then' })).toBe(false);
  });

  test('no lock is taken that others would think abandoned', () => {
    const lock = join(temporaryFolder(), 'lock');
    runOn(macos(ps));
    expect(() => tryLock(lock)).toThrow(/Cannot look at process/);
    expect(existsSync(lock)).toBe(false);
  });
});

test.each([
  { name: 'Linux', side: { ...linux }, known: 'cafe\u0301', short: '-cafe-' },
  { name: 'macOS', side: MACOS, known: 'caf\u00e9', short: '-caf-' },
])('on $name a folder with a decomposed accent is spelled as Claude Code does', ({ side, known, short }) => {
  runOn(side);
  const root = temporaryFolder();
  mkdirSync(join(root, 'cafe\u0301'));
  const projects = { [join(root, known)]: { hasTrustDialogAccepted: true } };
  writeFileSync(join(root, '.claude.json'), JSON.stringify({ projects }));
  expect([isTrusted(join(root, 'cafe\u0301'), { HOME: root }), folderName('/cafe\u0301')]).toEqual([true, short]);
});

test('each side has its own folders', () => {
  const folders = (side: Platform) => [
    side.policyFolder('Claude Code'),
    side.cacheFolder('/me', { XDG_CACHE_HOME: '/c' }),
  ];
  expect(folders(linux)).toEqual(['/etc/claude-code', '/c']);
  expect(folders(MACOS)).toEqual(['/Library/Application Support/ClaudeCode', '/me/Library/Caches']);
});

test("a thin environment gets the user's name, and one that has a name keeps it", () => {
  expect([loginEnvironment({}).USER, loginEnvironment({ USER: 'ada' }).USER]).toEqual([userInfo().username, 'ada']);
});
