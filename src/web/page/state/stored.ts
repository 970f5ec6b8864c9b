import { useState } from 'preact/hooks';

/** Text that outlasts a reload, where the browser allows storage. Empty text takes no room. */
export function useStored(key: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => withStorage((storage) => storage.getItem(key)) ?? '');
  const store = (next: string): void => {
    withStorage((storage) => (next ? storage.setItem(key, next) : storage.removeItem(key)));
    setValue(next);
  };
  return [value, store];
}

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    // Storage that is full or turned off costs only the remembering.
    return undefined;
  }
}
