import * as z from 'zod/mini';
import type { Usage, UsageLimit } from '../../model/session.ts';

function maybe<T extends z.ZodMiniType>(schema: T): z.ZodMiniCatch<z.ZodMiniOptional<T>> {
  return z.catch(z.optional(schema), undefined);
}

const limit = maybe(z.object({ used_percentage: z.number(), resets_at: maybe(z.number()) }));

const statusLineSchema = z.object({
  session_name: maybe(z.string()),
  workspace: maybe(z.object({ project_dir: z.string() })),
  model: maybe(z.object({ id: z.string() })),
  effort: maybe(z.object({ level: z.string() })),
  fast_mode: maybe(z.boolean()),
  cost: maybe(z.object({ total_cost_usd: z.number() })),
  context_window: maybe(
    z.object({
      context_window_size: z.number(),
      current_usage: maybe(
        z.object({
          input_tokens: z.catch(z.number(), 0),
          output_tokens: z.catch(z.number(), 0),
          cache_creation_input_tokens: z.catch(z.number(), 0),
          cache_read_input_tokens: z.catch(z.number(), 0),
        }),
      ),
    }),
  ),
  rate_limits: maybe(z.object({ five_hour: limit, seven_day: limit })),
});

/** What Claude tells its status line command after each step. */
export interface StatusLine {
  title?: string;
  /** Where Claude works, whatever its shell has done with `cd`. */
  folder?: string;
  modelId?: string;
  effort?: string;
  fast?: boolean;
  usage?: Usage;
}

export function parseStatusLine(payload: unknown): StatusLine {
  const line = statusLineSchema.safeParse(payload).data;
  const context = line?.context_window;
  return {
    title: line?.session_name,
    folder: line?.workspace?.project_dir,
    modelId: line?.model?.id,
    effort: line?.effort?.level,
    fast: line?.fast_mode,
    usage: context && {
      contextUsed: Object.values(context.current_usage ?? {}).reduce((sum, tokens) => sum + tokens, 0),
      contextSize: context.context_window_size,
      costUsd: line.cost?.total_cost_usd,
      fiveHour: usageLimit(line.rate_limits?.five_hour),
      weekly: usageLimit(line.rate_limits?.seven_day),
    },
  };
}

function usageLimit(reported: z.infer<typeof limit>): UsageLimit | undefined {
  return reported && { usedPercent: reported.used_percentage, resetsAt: reported.resets_at };
}
