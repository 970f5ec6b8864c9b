import { startSession } from '../../host/client/start.ts';
import type { Delivery } from '../../host/protocol.ts';
import { hostedName } from '../../host/registry.ts';
import { printableJson } from '../../lib/text.ts';
import { readOptionalPrompt } from '../chat/piped-prompt.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import { openWithoutViewer, queuedNote, sayTextIgnored, sendOrStop } from './unattended.ts';

/** `tandem start` */
export async function start(options: TargetOptions, flags: { prompt?: string; json?: boolean }): Promise<void> {
  const target = await findTarget({ ...options, keepAlive: true });
  const { id } = target.spec;
  const prompt = await readOptionalPrompt(flags.prompt ?? target.prompt);
  sayTextIgnored(options);
  let delivery: Delivery | undefined;
  if (target.isNew) ({ delivery } = await startSession({ ...target.spec, prompt }));
  else {
    const viewer = await openWithoutViewer(target);
    delivery = await Promise.resolve(prompt && sendOrStop(viewer, target, prompt)).finally(() => viewer.leave());
  }
  console.log(flags.json ? printableJson({ id, name: hostedName(id) ?? null, prompt: delivery ?? null }, 2) : id);
  if (delivery === 'queued') console.error(await queuedNote(id));
}
