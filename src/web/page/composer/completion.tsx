import type { RefObject, TextareaHTMLAttributes, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { OfferedCommand } from '../../../model/session.ts';
import { Path } from '../controls/path.tsx';
import { isComposing } from '../controls/text-box.tsx';
import type { Draft } from '../state/draft.ts';
import { useAnswer } from '../state/hooks.ts';
import { complete, type Mention, mentionAt, type Suggestion, suggestCommands, suggestFile } from './mentions.ts';

const LIST_ID = 'suggestions';
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Where the suggestions come from. */
export interface Source {
  commands(): Promise<OfferedCommand[]>;
  files(search: string): Promise<string[]>;
}

export interface Completion {
  list: VNode | undefined;
  /** For the text box. */
  attributes: Pick<
    TextareaHTMLAttributes<HTMLTextAreaElement>,
    'onBlur' | 'onClick' | 'onKeyUp' | `aria-${'controls' | 'activedescendant'}`
  >;
  /** Call when the text has been edited. */
  look(): void;
  /** Whether the key was one for the list. */
  takesKey(event: KeyboardEvent): boolean;
}

/** Offers commands after `/` and files after `@`. */
export function useCompletion(draft: Draft, source: Source, box: RefObject<HTMLTextAreaElement | null>): Completion {
  const [caret, setCaret] = useState<number>();
  const [wanted, setWanted] = useState(0);
  const mention = caret === undefined ? undefined : mentionAt(draft.text, caret);
  const { suggestions, problem, isSearching } = useSuggestions(source, mention);
  const active = Math.min(wanted, suggestions.length - 1);
  const caretAfterPick = useRef<number | undefined>(undefined);

  useLayoutEffect(() => setWanted(0), [mention?.search]);
  useLayoutEffect(
    () => document.getElementById(`${LIST_ID}-${active}`)?.scrollIntoView({ block: 'nearest' }),
    [active],
  );
  useLayoutEffect(() => {
    const place = caretAfterPick.current;
    caretAfterPick.current = undefined;
    if (place !== undefined) box.current?.setSelectionRange(place, place);
  });

  const look = (): void => setCaret(box.current?.selectionStart);
  const pick = (suggestion: Suggestion): void => {
    if (!mention) return;
    const completed = complete(draft.text, mention, suggestion);
    caretAfterPick.current = completed.caret;
    draft.write(completed.text);
    setCaret(undefined);
  };
  const takesKey = (event: KeyboardEvent): boolean => {
    const { key, shiftKey } = event;
    const suggestion = suggestions[active];
    if (!suggestion || shiftKey || isComposing(event)) return false;
    const step = STEPS[key];
    if (step) setWanted((active + step + suggestions.length) % suggestions.length);
    else if (key === 'Escape') setCaret(undefined);
    // Enter on a word that is complete already sends.
    else if (key === 'Tab' || (key === 'Enter' && suggestion.text.slice(1) !== mention?.search)) pick(suggestion);
    else return false;
    return true;
  };

  const isOpen = suggestions.length > 0;
  return {
    list:
      isOpen || isSearching ? (
        <List suggestions={suggestions} active={active} onPick={pick} />
      ) : problem ? (
        <p class="notice">{problem}</p>
      ) : undefined,
    attributes: {
      onBlur: () => setCaret(undefined),
      onClick: look,
      onKeyUp: ({ key }) => /^(Arrow(Left|Right)|Home|End)$/.test(key) && look(),
      ...(isOpen && { 'aria-controls': LIST_ID, 'aria-activedescendant': `${LIST_ID}-${active}` }),
    },
    look,
    takesKey,
  };
}

function useSuggestions(
  source: Source,
  mention: Mention | undefined,
): { suggestions: Suggestion[]; problem?: string; isSearching?: boolean } {
  const search = mention?.search ?? '';
  const commands = useAnswer(mention?.sign === '/' && source.commands, []);
  const find = async (): Promise<{ start?: number; paths: string[] }> => ({
    start: mention?.start,
    paths: await source.files(search),
  });
  const files = useAnswer(mention?.sign === '@' && find, [search]);
  if (!mention) return { suggestions: [] };
  if (mention.sign === '/')
    return { suggestions: suggestCommands(commands.value ?? [], search), problem: commands.problem };
  if (files.problem) return { suggestions: [], problem: files.problem };
  // What was found for an earlier mention is no suggestion for this one.
  if (files.value?.start !== mention.start) return { suggestions: [], isSearching: true };
  return { suggestions: files.value.paths.map(suggestFile) };
}

function List({
  suggestions,
  active,
  onPick,
}: {
  suggestions: Suggestion[];
  active: number;
  onPick(picked: Suggestion): void;
}): VNode {
  return (
    // Taking the focus would close the phone's keyboard.
    <div
      id={LIST_ID}
      class="suggestions"
      role="listbox"
      aria-label="Suggestions"
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.length === 0 && (
        <button type="button" role="option" aria-selected={false} disabled>
          Searching…
        </button>
      )}
      {suggestions.map((suggestion, index) => (
        <button
          key={suggestion.text}
          id={`${LIST_ID}-${index}`}
          type="button"
          role="option"
          aria-selected={index === active}
          onClick={() => onPick(suggestion)}
        >
          <Path path={suggestion.text} />
          {suggestion.about && <small>{suggestion.about}</small>}
        </button>
      ))}
    </div>
  );
}
