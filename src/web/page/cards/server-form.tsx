import type { VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { invalidInput } from '../../../lib/errors.ts';
import { printable } from '../../../lib/text.ts';
import type { FormCard } from '../../../model/cards.ts';
import { expectation, type FormField, formFields } from '../../../model/replies/form-fields.ts';
import { readField } from '../../../model/replies/read-form.ts';
import { Problem } from '../controls/messages.tsx';
import type { Answering } from './decision.tsx';
import { TapGuard } from './tap-guard.tsx';

/** The entries of each field, in the order of the fields. */
type Filled = string[][];

const YES_OR_NO = [
  { value: 'true', title: 'Yes' },
  { value: 'false', title: 'No' },
];

/** An MCP server's form. Only content that fits its schema is sent. It is no `form`, which a phone's "Go" key would send. */
export function ServerForm({ card, answering }: { card: FormCard; answering: Answering }): VNode {
  const { kept, keep, reply } = answering;
  const fields = formFields(card.schema);
  const current = (): Filled => kept<Filled>() ?? fields.map(defaultEntries);
  const [problems, setProblems] = useState<(string | undefined)[]>([]);
  const [refusals, setRefusals] = useState(0);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => element.current?.querySelector('.error')?.parentElement?.scrollIntoView({ block: 'nearest' }),
    [refusals],
  );

  const change = (index: number, entries: string[]): void => {
    const filled = current().with(index, entries);
    keep(
      filled,
      fields.flatMap(({ title }, at) => (filled[at]?.length ? `${title}: ${filled[at].join(', ')}` : [])).join('\n'),
    );
    setProblems(problems.map((problem, at) => (at === index ? undefined : problem)));
  };
  const submit = (): void => {
    const readings = fields.map((field, index): { entry?: [string, unknown]; problem?: string } => {
      try {
        return { entry: [field.name, fieldValue(field, current()[index] ?? [])] };
      } catch {
        return { problem: current()[index]?.length ? `This must be ${expectation(field)}.` : 'This is required.' };
      }
    });
    setProblems(readings.map(({ problem }) => problem));
    if (readings.some(({ problem }) => problem)) setRefusals(refusals + 1);
    else reply({ type: 'form', content: Object.fromEntries(readings.flatMap(({ entry }) => (entry ? [entry] : []))) });
  };
  const link = card.url && /^https?:\/\//i.test(card.url) ? card.url : undefined;

  return (
    <div class="card-body" ref={element}>
      <p class="verbatim">
        {link ? card.message.slice(0, -link.length) : card.message}
        {link && (
          <a href={link} target="_blank" rel="noopener noreferrer">
            {printable(link)}
          </a>
        )}
      </p>
      {fields.map((field, index) => (
        <fieldset key={field.name} class="question">
          <legend>
            {field.title}
            {!field.required && <small> optional</small>}
          </legend>
          {field.description && <small>{field.description}</small>}
          <Control field={field} entries={current()[index] ?? []} onEntries={(entries) => change(index, entries)} />
          <Problem text={problems[index]} />
        </fieldset>
      ))}
      <TapGuard class="actions">
        <button type="button" class="primary" onClick={submit}>
          Answer
        </button>
        <button type="button" onClick={() => reply({ type: 'refuse' }, true)}>
          Decline
        </button>
      </TapGuard>
    </div>
  );
}

interface ControlProps {
  field: FormField;
  entries: string[];
  onEntries(entries: string[]): void;
}

function Control({ field, entries, onEntries }: ControlProps): VNode {
  const { type, title, required, format } = field;
  const group = useId();
  const choices = type === 'boolean' ? YES_OR_NO : field.choices;
  if (choices.length > 0) {
    const toggled = (value: string): string[] =>
      choices.map((choice) => choice.value).filter((other) => (other === value) !== entries.includes(other));
    return (
      <>
        {choices.map(({ value, title: label }) => (
          <label key={value} class="choice">
            <input
              {...(type === 'array' ? { type: 'checkbox' } : { type: 'radio' })}
              name={group}
              checked={entries.includes(value)}
              onChange={() => onEntries(type === 'array' ? toggled(value) : [value])}
            />
            <span>{label}</span>
          </label>
        ))}
        {type !== 'array' && !required && (
          <button type="button" class="quiet" disabled={entries.length === 0} onClick={() => onEntries([])}>
            Clear choice
          </button>
        )}
      </>
    );
  }
  const common = {
    'aria-label': title,
    'aria-required': required,
    value: entries.join(', '),
    onInput: ({ currentTarget: { value } }: { currentTarget: HTMLInputElement }) => onEntries(value ? [value] : []),
  };
  if (format === 'date') return <input type="date" {...common} />;
  if (format === 'date-time') return <input type="datetime-local" step={1} {...common} />;
  // A phone's number pad has no minus sign, and a field for numbers hides what does not fit.
  const digits = (field.min ?? -1) >= 0 && (type === 'integer' ? 'numeric' : type === 'number' && 'decimal');
  return (
    <input
      type="text"
      inputMode={digits || (format === 'email' ? 'email' : format === 'uri' ? 'url' : 'text')}
      {...common}
    />
  );
}

/** A browser's date fields take only their own format, and a time in the local zone. */
function defaultEntries({ default: preset, format }: FormField): string[] {
  const entries = [preset ?? []].flat().map(String);
  const time = new Date(entries[0] ?? '');
  if (format === 'date') return entries.map((date) => date.slice(0, 10));
  if (format !== 'date-time' || Number.isNaN(time.getTime())) return entries;
  return [new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19)];
}

/** `undefined` leaves the field out. Throws where the value does not fit. */
function fieldValue(field: FormField, entries: string[]): unknown {
  const [text] = entries;
  // Left out, a list that was emptied would get its default back.
  if (field.type === 'array' && (text !== undefined || field.required || field.default !== undefined))
    return readField(field, field.choices.length > 0 ? entries : entries.join(', '));
  if (text !== undefined) return readField(field, field.format === 'date-time' ? new Date(text).toISOString() : text);
  if (field.required) throw invalidInput('This is required.');
  const isPlainText =
    field.type === 'string' && !field.format && !field.pattern && !field.min && field.choices.length === 0;
  return isPlainText && field.default !== undefined ? '' : undefined;
}
