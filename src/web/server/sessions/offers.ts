import { type Catalog, generalCatalog, loadCatalog } from '../../../claude/install/catalog.ts';
import { DEFAULT, effortsOf, findModel } from '../../../claude/install/models.ts';
import type { SlashCommand } from '../../../model/session.ts';
import { type OfferedCommand, offeredCommands } from '../../../model/session.ts';
import type { ModelOffer } from '../../protocol/commands.ts';

/** Commands and skills come and go, but each asking costs a process. */
const FRESH_FOR_MS = 60_000;

/** The models and commands that the installed Claude Code offers. */
export class Offers {
  readonly #claudePath: string | undefined;
  readonly #byFolder = new Map<string, Promise<Catalog>>();

  constructor(claudePath: string | undefined) {
    this.#claudePath = claudePath;
  }

  /** `live` are those that the session's own Claude has listed. */
  async commands(cwd: string, live: SlashCommand[] | undefined): Promise<OfferedCommand[]> {
    let catalog = this.#byFolder.get(cwd);
    if (!catalog) {
      catalog = loadCatalog({ cwd, claudePath: this.#claudePath });
      this.#byFolder.set(cwd, catalog);
      setTimeout(() => this.#byFolder.delete(cwd), FRESH_FOR_MS);
    }
    // The catalog only adds hints to a live list, which does without them if need be.
    const known = live ? await catalog.catch(() => undefined) : await catalog;
    return offeredCommands(live, known?.commands ?? []);
  }

  async models(current: string | undefined): Promise<ModelOffer> {
    const catalog = await generalCatalog({ claudePath: this.#claudePath });
    const model = findModel(current, catalog);
    const picked = model?.value ?? current ?? DEFAULT;
    const models = catalog.models.map(({ value, name }) => ({ value, name }));
    return {
      // The user's settings may name a model that Claude Code does not offer.
      models: model ? models : [...models, { value: picked, name: picked }],
      picked,
      efforts: model?.effortLevels.length === 0 ? [] : effortsOf(model, catalog),
    };
  }
}
