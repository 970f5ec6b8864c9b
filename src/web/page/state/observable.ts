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

/** Renders the component again whenever `state` changes. */
export function useObserved(state: Observable): void {
  const [, render] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => state.subscribe(() => render(undefined)), [state]);
}
