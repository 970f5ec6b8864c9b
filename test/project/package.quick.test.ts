import { expect, test } from 'vitest';
import entry from '../../acp-registry/agent.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };

test("the ACP registry's entry describes this version of the package", () => {
  const { name, version, description, author, license } = manifest;
  const distribution = { npx: { package: `${name}@${version}`, args: ['acp'] } };
  expect(entry).toMatchObject({ version, description, authors: [author], license, distribution });
});
