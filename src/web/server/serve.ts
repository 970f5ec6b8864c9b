import { renderUnicodeCompact } from 'uqr';
import { openLog } from '../../lib/log.ts';
import { localUrl, pageUrl } from './http/address.ts';
import { startServer, type WebOptions } from './server.ts';

/** Starts the server and prints where it is: the addresses on stdout, and what is only for people on stderr. */
export async function serveWeb(options: WebOptions): Promise<void> {
  openLog('web');
  const address = await startServer(options);
  process.stdout.write(`${localUrl(address)}\n`);
  if (options.publicUrl) {
    const url = pageUrl(options.publicUrl.origin, address.token);
    process.stdout.write(`${url}\n${qrCode(url)}\n`);
  }
  process.stderr.write(
    'Whoever has this address can act as you in Claude Code, so keep it private. Ctrl+C stops serving.\n',
  );
}

/** Two rows to a line. On a terminal it is white on black whatever the theme, as cameras miss an inverted code. */
function qrCode(url: string): string {
  const lines = renderUnicodeCompact(url, { border: 2 }).split('\n');
  return lines.map((line) => (process.stdout.isTTY ? `\x1b[97;40m${line}\x1b[0m` : line)).join('\n');
}
