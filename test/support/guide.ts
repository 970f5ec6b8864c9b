import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from './paths.ts';

/** The code blocks under a heading of a guide, up to the next heading. */
export function examplesIn(guide: string, heading: string) {
  const page = readFileSync(join(PROJECT_ROOT, 'docs/guide', guide), 'utf8');
  const section = page.split(/^##+ /m).find((part) => part.startsWith(`${heading}\n`)) ?? '';
  const blocks = [...section.matchAll(/^```\w+\n([\s\S]*?)^```$/gm)].map(([, code = '']) => code);
  if (blocks.length === 0) throw new Error(`${guide} has no example under "${heading}".`);
  return blocks;
}
