import { createRequire } from 'node:module';
import * as legacy from '@zed-industries/agent-client-protocol';
import { Ajv2020 } from 'ajv/dist/2020.js';

export interface Frame {
  jsonrpc?: string;
  id?: number | string | null;
  method?: string;
  params?: Record<string, unknown>;
  result?: unknown;
  error?: { code: number; message: string; data?: unknown };
}

const schema: { $defs: Record<string, Record<string, unknown>> } = createRequire(import.meta.url)(
  '@agentclientprotocol/sdk/schema/v1/schema.unstable.json',
);
// The schema has its own annotations, and formats such as `uint32` that come with their bounds anyway.
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $defs: schema.$defs }, 'acp');

/** ACP's root schema lets any message pass as an extension, so each frame is held to its own method's definition. */
function definitionOf(method: string, suffix: 'Request' | 'Notification' | 'Response') {
  const wrongSide = suffix === 'Response' ? 'client' : 'agent';
  return Object.entries(schema.$defs).find(
    ([name, body]) => name.endsWith(suffix) && body['x-method'] === method && body['x-side'] !== wrongSide,
  )?.[0];
}

function violation(definition: string, value: unknown) {
  return ajv.validate(`acp#/$defs/${definition}`, value) ? undefined : `${definition}: ${ajv.errorsText()}`;
}

/** What is wrong with a frame from the agent, if anything. `answers` is the method that a response responds to. */
export function problemWith(frame: Frame, answers?: string) {
  if (frame.jsonrpc !== '2.0') return 'not JSON-RPC 2.0';
  if (frame.method) {
    if (frame.method.startsWith('_')) return undefined;
    const definition = definitionOf(frame.method, 'id' in frame ? 'Request' : 'Notification');
    return definition ? violation(definition, frame.params) : `an agent cannot send ${frame.method} this way`;
  }
  if ('error' in frame === 'result' in frame) return 'a response needs either a result or an error';
  // An error with a null id is the answer to a line that the agent could not parse.
  if (!answers && !(frame.error && frame.id === null)) return 'a response to no open request';
  if (frame.error) return violation('Error', frame.error);
  const definition = definitionOf(answers ?? '', 'Response');
  if (definition) return violation(definition, frame.result);
  return typeof frame.result === 'object' && frame.result !== null ? undefined : 'the result is not an object';
}

const LEGACY_SCHEMAS: Record<string, { safeParse(value: unknown): { error?: Error } }> = {
  initialize: legacy.initializeResponseSchema,
  authenticate: legacy.authenticateResponseSchema,
  'session/new': legacy.newSessionResponseSchema,
  'session/load': legacy.loadSessionResponseSchema,
  'session/prompt': legacy.promptResponseSchema,
  'session/set_mode': legacy.setSessionModeResponseSchema,
  'session/set_model': legacy.setSessionModelResponseSchema,
  'session/update': legacy.sessionNotificationSchema,
  'session/request_permission': legacy.requestPermissionRequestSchema,
};

const LEGACY_UPDATE_KINDS: string[] = legacy.sessionNotificationSchema.shape.update.options.map(
  (update) => update.shape.sessionUpdate.value,
);

/** Why a 0.4.5 client would drop a frame of a kind that it knows, if it would. */
export function legacyProblemWith(frame: Frame, answers?: string) {
  const update = frame.params?.update as { sessionUpdate: string } | undefined;
  if (frame.error || (update && !LEGACY_UPDATE_KINDS.includes(update.sessionUpdate))) return undefined;
  const error = LEGACY_SCHEMAS[frame.method ?? answers ?? '']?.safeParse(frame.params ?? frame.result).error;
  return error && `0.4.5 rejects it: ${error.message.replace(/\s+/g, ' ')}`;
}
