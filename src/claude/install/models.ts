import type { Catalog, CatalogModel } from './catalog.ts';

/** The model or effort that Claude Code picks by itself. */
export const DEFAULT = 'default';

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
