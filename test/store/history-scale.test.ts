import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test, vi } from 'vitest';
import { listTranscripts, projectFolder } from '../../src/claude/transcript/file/locations.ts';
import { summarize } from '../../src/claude/transcript/summary.ts';
import { hostPid } from '../../src/host/registry.ts';
import { listConversations } from '../../src/store/history-list.ts';
import { IS_THOROUGH, TANDEM } from '../support/index.ts';
import { writeLongTranscript } from '../support/long-transcript.ts';
import { sceneHere } from '../support/scene-here.ts';

vi.mock('../../src/claude/transcript/summary.ts', { spy: true });
vi.mock('../../src/claude/transcript/file/locations.ts', { spy: true });

/** Only a busy machine needs more than a minute. */
const LOAD_TIMEOUT_MS = 600_000;

test('paging through 5,000 conversations scans the disk once, and opens each about once', async () => {
  const { cwd } = (await sceneHere()).home;
  const folder = projectFolder(cwd);
  mkdirSync(folder, { recursive: true });
  for (let number = 0; number < 5000; number++) {
    const record = { type: 'user', cwd, message: { content: `Topic ${number}` } };
    writeFileSync(join(folder, `${randomUUID()}.jsonl`), `${JSON.stringify(record)}\n`);
  }

  const titles: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await listConversations({ cwd, cursor });
    titles.push(...page.conversations.map(({ title }) => title));
    cursor = page.nextCursor;
  } while (cursor);

  expect([titles.length, new Set(titles).size]).toEqual([5000, 5000]);
  expect(listTranscripts).toHaveBeenCalledOnce();
  expect(vi.mocked(summarize).mock.calls.length).toBeLessThan(5100);
});

test.runIf(process.platform === 'linux')(
  'a transcript of 600 MB with a line of 20 MB lists and loads in under 300 MB',
  { timeout: LOAD_TIMEOUT_MS },
  async () => {
    const world = await sceneHere();
    const { cwd, env } = world.home;
    const sessionId = randomUUID();
    mkdirSync(projectFolder(cwd), { recursive: true });
    const rounds = writeLongTranscript(join(projectFolder(cwd), `${sessionId}.jsonl`), {
      cwd,
      bytes: 600e6,
      longestLine: 20e6,
      padding: IS_THOROUGH ? 0 : 1e6,
    });

    // The tests' usual editor keeps and validates every frame, which is too slow for this many.
    const agent = spawn(process.execPath, [TANDEM, 'acp'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    const requests = [
      { method: 'initialize', params: { protocolVersion: 1 } },
      { method: 'session/list', params: { cwd } },
      { method: 'session/load', params: { sessionId, cwd, mcpServers: [] } },
    ];
    const responses: unknown[] = [];
    const send = (id: number) => agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...requests[id] })}\n`);
    const endings: number[] = [];
    send(0);
    for await (const line of createInterface({ input: agent.stdout })) {
      const ending = /"agent_message_chunk".*Done (\d+)\./.exec(line);
      if (ending) endings.push(Number(ending[1]));
      if (line.includes('"method":"session/update"')) continue;
      if (responses.push(JSON.parse(line)) === requests.length) break;
      send(responses.length);
    }

    expect(responses).toMatchObject([
      {},
      { result: { sessions: [{ sessionId, title: 'Try the tools' }] } },
      { result: {} },
    ]);
    expect(endings).toEqual(Array.from({ length: rounds }, (_, index) => index + 1));
    expect(peakMemory(agent.pid) + peakMemory(hostPid(sessionId))).toBeLessThan(300e6);
  },
);

function peakMemory(pid?: number) {
  return Number(/VmHWM:\s+(\d+) kB/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024;
}
