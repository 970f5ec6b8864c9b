import { useLayoutEffect, useState } from 'preact/hooks';

// Links name a session in the fragment, which then moves into the history entry. So Back and reloading work, while
// the address stays the one to bookmark.

/**
 * `SESSION`, `SESSION/CARD` or one of the `SCREENS`. `null` is the list. `undefined` is a fresh visit, on which the
 * user has not chosen yet.
 */
export type Route = string | null | undefined;

export const LIST_HREF = '#sessions';
export const SCREENS = { newSession: 'new', settings: 'settings' };

export const TOKEN = new URLSearchParams(location.search).get('token') ?? '';

export function useRoute(): [Route, (sessionId: string | null) => void] {
  const [route, setRoute] = useState(readRoute);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(readRoute());
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  const beginAt = (sessionId: string | null): void => {
    history.replaceState({ sessionId: null }, '');
    if (sessionId) history.pushState({ sessionId }, '');
    setRoute(sessionId);
  };
  return [route, beginAt];
}

function readRoute(): Route {
  const { hash, pathname, search } = location;
  if (hash) history.replaceState({ sessionId: hash === LIST_HREF ? null : hash.slice(1) }, '', pathname + search);
  return history.state?.sessionId;
}
