import type { Catalog, CatalogModel } from './catalog.ts';

/** The model or effort that Claude Code picks by itself. */
export const DEFAULT = 'default';
/** Ends the name of a model's form with the larger context. */
export const LARGE_CONTEXT = '[1m]';

/** By the name that `--model` takes, or by the API's. */
export function findModel(name: string | undefined, catalog: Catalog | undefined): CatalogModel | undefined {
  const models = catalog?.models ?? [];
  return (
    models.find(({ value }) => value === (name ?? DEFAULT)) ??
    models.findLast(({ resolvedModel }) => resolvedModel === name)
  );
}

/** A model that the user named and the catalog lacks may take any level. */
export function effortsOf(model: CatalogModel | undefined, catalog: Catalog | undefined): string[] {
  const levels = model?.effortLevels ?? catalog?.models.flatMap(({ effortLevels }) => effortLevels) ?? [];
  return [...new Set([DEFAULT, ...levels])];
}

/** Whether a name that `--model` takes is the model that Claude Code reports, with the same size of context. */
export function standsFor(name: string | undefined, modelId: string, catalog: Catalog | undefined): boolean {
  if (name === undefined || name.endsWith(LARGE_CONTEXT) !== modelId.endsWith(LARGE_CONTEXT)) return false;
  const plain = (model: string): string => model.replace(LARGE_CONTEXT, '');
  const listed = findModel(name, catalog)?.resolvedModel;
  return listed ? plain(listed) === plain(modelId) : modelId.includes(plain(name));
}
