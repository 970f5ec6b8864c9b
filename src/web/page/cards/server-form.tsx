import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';
import type { FormCard } from '../../../model/cards.ts';
import { type FormField, formFields } from '../../../model/replies/form-fields.ts';
import { readField } from '../../../model/replies/read-form.ts';
import { Problem } from '../controls/messages.tsx';
import type { Answering } from './answering.ts';
import { Steady } from './steady.tsx';

/** The entries of each field, in the order of the fields. */
type Filled = string[][];

/** An MCP server's form. Only content that fits its schema is sent. */
export function ServerForm({ card, answering }: { card: FormCard; answering: Answering }): VNode {
  const { kept, keep, reply } = answering;
  const fields = formFields(card.schema);
  const [atFirst] = useState(() => kept<Filled>() ?? fields.map((field) => [field.default ?? []].flat().map(String)));
  const [problem, setProblem] = useState<string>();
  const read = (form: HTMLFormElement): Filled => {
    const data = new FormData(form);
    return fields.map((_, index) => data.getAll(controlName(index)).map(String).filter(Boolean));
  };
  const remember = ({ currentTarget }: { currentTarget: HTMLFormElement }): void => {
    const filled = read(currentTarget);
    const lines = fields.flatMap(({ title }, index) =>
      filled[index]?.length ? `${title}: ${filled[index].join(', ')}` : [],
    );
    keep(filled, lines.join('\n'));
  };
  const submit = (event: SubmitEvent & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const filled = read(event.currentTarget);
    try {
      const entries = fields.map((field, index) => [field.name, fieldValue(field, filled[index] ?? [])]);
      setProblem(undefined);
      reply({ type: 'form', content: Object.fromEntries(entries) });
    } catch (error) {
      setProblem(messageOf(error));
    }
  };
  return (
    <form onSubmit={submit} onInput={remember} onKeyDown={preventSubmitByEnter}>
      {card.message !== card.title && <p class="verbatim">{card.message}</p>}
      {fields.map((field, index) => (
        <fieldset key={field.name} class="question">
          <legend>
            {field.title}
            {!field.required && <small> optional</small>}
          </legend>
          {field.description && <small>{field.description}</small>}
          <Control field={field} name={controlName(index)} defaults={atFirst[index] ?? []} />
        </fieldset>
      ))}
      <Problem text={problem} />
      <Steady class="actions">
        <button type="submit" class="primary">
          Answer
        </button>
        <button type="button" onClick={() => reply({ type: 'refuse' }, true)}>
          Decline
        </button>
      </Steady>
    </form>
  );
}

/** A phone's "Go" key is Enter too, and would send the form with its later fields still empty. */
function preventSubmitByEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.target instanceof HTMLInputElement) event.preventDefault();
}

/** Not the server's name for the field: a control called "submit" or "action" would shadow the form's own property. */
function controlName(index: number): string {
  return `field-${index}`;
}

const YES_OR_NO = [
  { value: 'true', title: 'Yes' },
  { value: 'false', title: 'No' },
];

function Control({ field, name, defaults }: { field: FormField; name: string; defaults: string[] }): VNode {
  const { type, title, required, min, max, format } = field;
  const choices = type === 'boolean' ? YES_OR_NO : field.choices;
  if (choices.length > 0) {
    const kind = type === 'array' ? ({ type: 'checkbox' } as const) : ({ type: 'radio', required } as const);
    return (
      <>
        {choices.map(({ value, title: label }) => (
          <label key={value} class="choice">
            <input {...kind} name={name} value={value} defaultChecked={defaults.includes(value)} />
            <span>{label}</span>
          </label>
        ))}
      </>
    );
  }
  const common = { name, required, 'aria-label': title, defaultValue: defaults.join(', ') };
  if (type === 'number' || type === 'integer')
    return <input type="number" step={type === 'integer' ? 1 : 'any'} min={min} max={max} {...common} />;
  if (format === 'date') return <input type="date" {...common} />;
  if (format === 'date-time') return <input type="datetime-local" {...common} />;
  return <input type="text" inputMode={format === 'email' ? 'email' : format === 'uri' ? 'url' : 'text'} {...common} />;
}

/** `undefined` leaves the field out. Throws where the value does not fit. */
function fieldValue(field: FormField, texts: string[]): unknown {
  const [text = ''] = texts;
  if (!text && !field.required) return undefined;
  if (field.type === 'array' && field.choices.length > 0) return readField(field, texts);
  return readField(field, field.format === 'date-time' ? new Date(text).toISOString() : text);
}
