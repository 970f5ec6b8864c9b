import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import entry from '../../acp-registry/agent.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };
import { COMMAND_BUNDLE } from '../../scripts/command-bundle.mjs';
import { temporaryFolder } from '../support/temporary-folder.ts';

test("the ACP registry's entry describes this version of the package", () => {
  const { name, version, description, author, license } = manifest;
  const distribution = { npx: { package: `${name}@${version}`, args: ['acp'] } };
  expect(entry).toMatchObject({ version, description, authors: [author], license, distribution });
});

describe("the build's rewrite of the ACP library", () => {
  const SCHEMA = 'export const zName = z.string();\n';

  /** Bundles a library of one file. */
  async function bundled(name: string, content: string) {
    const library = join(temporaryFolder(), '@agentclientprotocol/sdk/dist');
    mkdirSync(library, { recursive: true });
    writeFileSync(join(library, name), content);
    const options = { entryPoints: [join(library, name)], bundle: true, write: false, logLevel: 'silent' };
    return (await build({ ...COMMAND_BUNDLE, ...options })).outputFiles[0].text;
  }

  test('makes a schema lazy', async () => {
    expect(await bundled('zod.gen.js', SCHEMA)).toContain('z.lazy(()=>z.string())');
  });

  test.each([
    ['an export has another form', 'zod.gen.js', `${SCHEMA}export let zAge = z.number();\n`, /1 of the 2 exports/],
    ['the file is minified', 'zod.gen.js', 'const a=z.string();export{a as zName};', /0 of the 0 exports/],
    ['the file has another name', 'schemas.js', SCHEMA, /no zod\.gen\.js/],
  ])('fails where %s', async (_, name, content, cause) => {
    await expect(bundled(name, content)).rejects.toThrow(cause);
  });
});
