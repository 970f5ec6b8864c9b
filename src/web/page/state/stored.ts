import { useState } from 'preact/hooks';

// What outlasts a reload, where the browser allows storage. What is empty takes no room.

export function readText(key: string): string {
  return withStorage((storage) => storage.getItem(key)) ?? '';
}

/** Whether it was stored. If not, no older value stays in its place. */
export function writeText(key: string, text: string): boolean {
  const write = (storage: Storage): true => {
    if (text) storage.setItem(key, text);
    else storage.removeItem(key);
    return true;
  };
  return withStorage(write) ?? withStorage((storage) => void storage.removeItem(key)) ?? false;
}

export function readList<Item>(key: string): Item[] {
  return withStorage(() => JSON.parse(readText(key) || '[]')) ?? [];
}

export function writeList<Item>(key: string, items: Item[]): boolean {
  return writeText(key, items.length > 0 ? JSON.stringify(items) : '');
}

export function useStored(key: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => readText(key));
  const store = (next: string): void => {
    writeText(key, next);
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
