import { type Catalog, generalCatalog, loadCatalog } from '../../../claude/install/catalog.ts';
import { DEFAULT, effortsOf, findModel } from '../../../claude/install/models.ts';
import type { ModelOffer, SlashCommand } from '../../protocol/commands.ts';

/** Commands and skills come and go, but each asking costs a process. */
const FRESH_FOR_MS = 60_000;

/** The models and commands that the installed Claude Code offers. */
export class Offers {
  readonly #claudePath: string | undefined;
  readonly #byFolder = new Map<string, Promise<Catalog>>();

  constructor(claudePath: string | undefined) {
    this.#claudePath = claudePath;
  }

  async commands(cwd: string): Promise<SlashCommand[]> {
    let catalog = this.#byFolder.get(cwd);
    if (!catalog) {
      catalog = loadCatalog({ cwd, claudePath: this.#claudePath });
      this.#byFolder.set(cwd, catalog);
      setTimeout(() => this.#byFolder.delete(cwd), FRESH_FOR_MS);
    }
    return (await catalog).commands;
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
