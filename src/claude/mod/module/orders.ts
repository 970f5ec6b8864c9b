import type { Order, Orders } from '../protocol.ts';
import type { Engine } from './engine.ts';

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
    case 'describe': {
      const [model, folder, measure, commands] = await Promise.all([
        $.session.model(),
        $.session.root(),
        $.session.usage(),
        $.command.list(),
      ]);
      return { model, folder, measure, commands };
    }
  }
}
