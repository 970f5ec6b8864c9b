import type { Measure, Order, Orders } from '../protocol.ts';
import type { Engine } from './engine.ts';

const POLICY_KEYS = ['strictPluginOnlyCustomization', 'disableAutoMode', 'permissions'];

export async function carryOut($: Engine, order: Order): Promise<ReturnType<Orders[keyof Orders]>> {
  switch (order.verb) {
    case 'sync':
      return null;
    case 'fill':
      return (await $.prompt.read()).text === '' && (await $.prompt.fill({ text: order.argument })).isFilled;
    case 'setEditor':
      await $.env.set('VISUAL', order.argument ?? undefined);
      return null;
    case 'stopTask': {
      const { deny, isError, text } = await $.tool.call({ tool: 'TaskStop', task_id: order.argument });
      if (deny || isError) throw new Error(deny ?? text);
      return null;
    }
    case 'policy': {
      const values = await Promise.all(POLICY_KEYS.map((key) => $.settings.read({ key })));
      return Object.fromEntries(POLICY_KEYS.map((key, index) => [key, values[index]]));
    }
    case 'rewind': {
      const id = await $.session.id();
      const [all, later] = await Promise.all([
        $.session.messages({ id }),
        $.session.messages({ after: order.argument }),
      ]);
      if ('deny' in all || 'deny' in later) return false;
      const { skip } = await $.session.load({ id, messages: all.slice(0, all.length - later.length - 1) });
      if (skip) throw new Error(skip);
      return true;
    }
    case 'remembers':
      return !('deny' in (await $.session.messages({ after: order.argument })));
    case 'measure':
      return takeMeasure($);
    case 'describe': {
      const [model, folder, measure, commands] = await Promise.all([
        $.session.model(),
        $.session.root(),
        takeMeasure($),
        $.command.list(),
      ]);
      return { model, folder, measure, commands };
    }
  }
}

export async function takeMeasure($: Engine): Promise<Measure> {
  const [conversationId, { context, cost, rateLimits }] = await Promise.all([$.session.id(), $.session.usage()]);
  return { conversationId, context, cost, rateLimits };
}
