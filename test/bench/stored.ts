import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Scene, until } from '../support/index.ts';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Has the real Claude Code record two turns, and gives a function that stores conversations made of copies of them. */
export async function conversationMaker(world: Scene) {
  const session = await world.session();
  await session.prompt('first');
  await session.prompt('again');
  await session.editor.close();
  await until(() => world.processes().length === 0, 'the session to end');

  const projects = join(world.home.configDir, 'projects');
  const name = readdirSync(projects, { recursive: true }).find((path) => path.includes(`${session.id}.jsonl`));
  const path = join(projects, String(name));
  const records = readFileSync(path, 'utf8').trimEnd().split('\n');
  const chain = records.filter((line) => JSON.parse(line).uuid);
  const secondTurn = chain.findIndex((line) => JSON.parse(line).message?.content === 'again');
  if (secondTurn < 0) throw new Error(`The second prompt is not in ${path}`);

  /** Stores a conversation of this many turns, and gives its id. */
  return (turns: number) => {
    const sessionId = randomUUID();
    let parentUuid: string | null = null;
    const copies = Array.from({ length: turns }, (_, turn) => {
      const fresh = new Map<string, string>([[session.id, sessionId]]);
      const renamed = (id: string) => fresh.get(id) ?? (fresh.set(id, randomUUID()).get(id) as string);
      return (turn === 0 ? chain.slice(0, secondTurn) : chain.slice(secondTurn)).map((line) => {
        const record = JSON.parse(line.replace(UUID, renamed).replaceAll('"msg_', `"msg_${turn}_`));
        const copy = `${JSON.stringify({ ...record, parentUuid })}\n`;
        parentUuid = record.uuid;
        return copy;
      });
    });
    writeFileSync(join(dirname(path), `${sessionId}.jsonl`), copies.flat().join(''));
    return sessionId;
  };
}
