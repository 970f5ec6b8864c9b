import { useLayoutEffect, useReducer } from 'preact/hooks';

/** State that lives outside the components. */
export class Observable {
  readonly #listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  protected changed(): void {
    for (const listener of this.#listeners) listener();
  }
}

/** State that is kept in the browser's storage, where another tab can change it. */
export abstract class Shared extends Observable {
  override subscribe(listener: () => void): () => void {
    const follow = (): void => {
      this.load();
      listener();
    };
    const unsubscribe = super.subscribe(listener);
    const onStorage = ({ key }: StorageEvent): unknown => this.keys.includes(key ?? '') && follow();
    addEventListener('storage', onStorage);
    return () => {
      unsubscribe();
      removeEventListener('storage', onStorage);
    };
  }

  protected abstract get keys(): string[];

  protected abstract load(): void;
}

/** Renders the component again whenever `state` changes. */
export function useObserved(state: Observable): void {
  const [, render] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => state.subscribe(() => render(undefined)), [state]);
}
