import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Scene } from './scene.ts';

/** A browser's push service on loopback, with the browser's keys. Its path `/gone` refuses. */
export async function pushService(world: Scene) {
  const browserKeys = createECDH('prime256v1');
  const [publicKey, secret] = [browserKeys.generateKeys(), randomBytes(16)];
  const received: { text: string; signedBy: string | undefined; topic: unknown }[] = [];

  /** RFC 8291, written apart from the library that encrypts. */
  const decrypt = (body: Buffer) => {
    const [salt, senderKey, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from('WebPush: info\0'), publicKey, senderKey]);
    const material = Buffer.from(hkdfSync('sha256', browserKeys.computeSecret(senderKey), secret, info, 32));
    const derive = (what: string, bytes: number) =>
      Buffer.from(hkdfSync('sha256', material, salt, `Content-Encoding: ${what}\0`, bytes));
    const cipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12)).setAuthTag(
      sealed.subarray(-16),
    );
    const padded = Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()]);
    return padded.subarray(0, padded.lastIndexOf(2)).toString();
  };

  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url !== '/gone')
      received.push({
        text: decrypt(body),
        signedBy: signer(request.headers.authorization),
        topic: request.headers.topic,
      });
    response.writeHead(request.url === '/gone' ? 403 : 201).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onEnd(() => server.close());
  const target = (path: string) => ({
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    keys: { p256dh: publicKey.toString('base64url'), auth: secret.toString('base64url') },
  });
  return { received, target };
}

/** The public key of a VAPID header, if its signature holds. */
function signer(header = '') {
  const [, signed = '', signature = '', key = ''] = /^vapid t=(.+)\.([\w-]+), k=([\w-]+)$/.exec(header) ?? [];
  const point = Buffer.from(key, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  const holds = verify(
    'sha256',
    Buffer.from(signed),
    { key: publicKey, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  );
  return holds ? key : undefined;
}
