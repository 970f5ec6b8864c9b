import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';
import type { FormCard, Reply } from '../../../model/cards.ts';
import { type FormField, formFields } from '../../../model/replies/form-fields.ts';
import { readField } from '../../../model/replies/read-form.ts';

/** An MCP server's form. Only content that fits its schema is sent. */
export function ServerForm({ card, reply }: { card: FormCard; reply(answer: Reply): void }): VNode {
  const fields = formFields(card.schema);
  const [problem, setProblem] = useState<string>();
  const submit = (event: SubmitEvent & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    try {
      const entries = fields.map((field, index) => [field.name, fieldValue(field, data.getAll(controlName(index)))]);
      setProblem(undefined);
      reply({ type: 'form', content: Object.fromEntries(entries) });
    } catch (error) {
      setProblem(messageOf(error));
    }
  };
  return (
    <form onSubmit={submit}>
      {card.message !== card.title && <p class="verbatim">{card.message}</p>}
      {fields.map((field, index) => (
        <fieldset key={field.name} class="question">
          <legend>
            {field.title}
            {!field.required && <small> optional</small>}
          </legend>
          {field.description && <small>{field.description}</small>}
          <Control field={field} name={controlName(index)} />
        </fieldset>
      ))}
      {problem && (
        <p class="notice error" role="alert">
          {problem}
        </p>
      )}
      <div class="actions">
        <button type="submit" class="primary">
          Answer
        </button>
        <button type="button" onClick={() => reply({ type: 'refuse' })}>
          Decline
        </button>
      </div>
    </form>
  );
}

/** Not the server's name for the field: a control called "submit" or "action" would shadow the form's own property. */
function controlName(index: number): string {
  return `field-${index}`;
}

const YES_OR_NO = [
  { value: 'true', title: 'Yes' },
  { value: 'false', title: 'No' },
];

function Control({ field, name }: { field: FormField; name: string }): VNode {
  const { type, title, required, min, max, format } = field;
  const defaults = [field.default ?? []].flat().map(String);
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
function fieldValue(field: FormField, entries: FormDataEntryValue[]): unknown {
  const texts = entries.map(String).filter(Boolean);
  const [text = ''] = texts;
  if (!text && !field.required) return undefined;
  if (field.type === 'array' && field.choices.length > 0) return readField(field, texts);
  return readField(field, field.format === 'date-time' ? new Date(text).toISOString() : text);
}
