import { isAbsolute, resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod/mini';
import { invalidInput } from '../../lib/errors.ts';
import { isFolder } from '../../lib/files.ts';
import type { McpServer, SessionSpec } from '../../model/session.ts';
import { parseParams } from '../errors.ts';

/** What `session/new`, `load`, `resume` and `fork` have in common. */
export type SetupRequest = Omit<acp.ResumeSessionRequest, 'sessionId'>;

export type Setup = Pick<
  SessionSpec,
  'cwd' | 'mcpServers' | 'additionalDirectories' | 'systemPrompt' | 'model' | 'allowedTools' | 'disallowedTools' | 'env'
>;

const names = z.optional(z.array(z.string()));

/** The official adapter's options, which clients that were written for it send. */
const Meta = z.object({
  additionalRoots: names,
  systemPrompt: z.nullish(z.union([z.string(), z.object({ append: z.optional(z.string()) })])),
  claudeCode: z.optional(
    z.object({
      options: z.optional(
        z.object({
          model: z.optional(z.string()),
          allowedTools: names,
          disallowedTools: names,
          env: z.optional(z.record(z.string(), z.string())),
        }),
      ),
    }),
  ),
});

/** The part of a session's spec that the client decides. */
export function setupFrom(request: SetupRequest): Setup {
  const meta = parseParams(Meta, request._meta ?? {}, '_meta');
  const directories = request.additionalDirectories ?? meta.additionalRoots ?? [];
  const servers = request.mcpServers ?? [];
  return {
    ...meta.claudeCode?.options,
    cwd: existingFolder(request.cwd, 'cwd'),
    additionalDirectories: directories.map((path) => existingFolder(path, 'additionalDirectories')),
    mcpServers: Object.fromEntries(servers.map((server) => [server.name, mcpServerFrom(server)])),
    systemPrompt: request.systemPrompt ? systemPromptFrom(request.systemPrompt) : metaSystemPrompt(meta.systemPrompt),
  };
}

export function absolutePath(path: string, parameter: string): string {
  if (isAbsolute(path)) return resolve(path);
  throw invalidInput(`${parameter} must be an absolute path, not ${JSON.stringify(path)}.`);
}

function existingFolder(path: string, parameter: string): string {
  const folder = absolutePath(path, parameter);
  if (isFolder(folder)) return folder;
  throw invalidInput(`${parameter} must be a folder that exists, and ${folder} is none.`);
}

function mcpServerFrom(server: acp.McpServer): McpServer {
  if ('serverId' in server)
    throw invalidInput(
      `The MCP server "${server.name}" must use stdio, HTTP or SSE. Claude Code cannot reach it over ACP.`,
    );
  return 'url' in server
    ? { type: server.type, url: server.url, headers: byName(server.headers) }
    : { type: 'stdio', command: server.command, args: server.args, env: byName(server.env) };
}

function byName(pairs: { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}

function systemPromptFrom({ mode, content }: acp.SystemPrompt): Setup['systemPrompt'] {
  if (mode !== 'append' && mode !== 'override')
    throw invalidInput(`systemPrompt.mode is "append" or "override", not ${JSON.stringify(mode)}.`);
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    throw invalidInput(`A system prompt can hold only text, and this one has ${block.type} content.`);
  });
  return { text: texts.join('\n\n'), replace: mode === 'override' };
}

function metaSystemPrompt(prompt: z.infer<typeof Meta>['systemPrompt']): Setup['systemPrompt'] {
  if (typeof prompt === 'string') return { text: prompt, replace: true };
  return prompt?.append ? { text: prompt.append, replace: false } : undefined;
}
