import * as z from 'zod/mini';
import { invalidInput } from '../../lib/errors.ts';
import { isRecord } from '../../lib/fields.ts';
import { quoted } from '../../lib/text.ts';
import { expectation, type FormField } from './form-fields.ts';
import { bestMatches, fold, splitList } from './matching.ts';

const FORMATS = new Map<string | undefined, z.ZodMiniType>([
  ['email', z.email({ pattern: z.regexes.unicodeEmail })],
  ['uri', z.url()],
  ['date', z.iso.date()],
  ['date-time', z.iso.datetime({ offset: true })],
]);

/** A form's content as its schema wants it, from fields given by name or title. */
export function readForm(fields: FormField[], input: unknown): Record<string, unknown> {
  if (!isRecord(input)) throw invalidInput('The input for a form must be a JSON object.');
  const [wrapper, ...others] = Object.entries(input);
  if (wrapper && others.length === 0 && /^(CONTENT|ANSWERS)$/.test(fold(wrapper[0])) && isRecord(wrapper[1]))
    return readForm(fields, wrapper[1]);

  const given = new Map<FormField, unknown>();
  for (const [key, value] of Object.entries(input)) {
    const field = fieldNamed(fields, key);
    if (given.has(field)) throw invalidInput(`The field ${quoted(field.name)} is given twice.`);
    given.set(field, value);
  }
  return formContent(fields, (field) => given.get(field) ?? field.default);
}

/** The fields that have a value. Throws where one does not fit, or a required one has none. */
export function formContent(fields: FormField[], valueFor: (field: FormField) => unknown): Record<string, unknown> {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const value = valueFor(field);
      if (value !== undefined) return [[field.name, readField(field, value)]];
      if (field.required) throw invalidInput(`The field ${quoted(field.name)} is required.`);
      return [];
    }),
  );
}

/** One field's value. Text is read as the number, yes or no, or choices that it spells. */
export function readField(field: FormField, value: unknown): unknown {
  const read = field.type === 'array' ? readList(field, value) : readScalar(field, value);
  if (read !== undefined) return read;
  throw invalidInput(`The field ${quoted(field.name)} must be ${expectation(field)}, not ${JSON.stringify(value)}.`);
}

function fieldNamed(fields: FormField[], key: string): FormField {
  const byName = bestMatches(key, fields, ({ name }) => [name]);
  const [field, other] = byName.length > 0 ? byName : bestMatches(key, fields, ({ title }) => [title]);
  if (field && !other) return field;
  const names = quoted(...fields.map(({ name }) => name)) || 'none';
  throw invalidInput(
    `${quoted(key)} names ${field ? 'several fields' : 'no field'} of this form. Its fields: ${names}.`,
  );
}

function readScalar(field: FormField, value: unknown): unknown {
  if (typeof value === 'object') return undefined;
  const text = String(value);
  if (field.choices.length > 0) return readChoice(field, text);
  if (field.type === 'boolean')
    return /^(TRUE|YES|Y)$/.test(fold(text)) || (/^(FALSE|NO|N)$/.test(fold(text)) ? false : undefined);
  if (field.type === 'string') return fits(field, text) ? text : undefined;
  const number = /^[+-]?(\d+\.?\d*|\.\d+)(E[+-]?\d+)?$/.test(fold(text)) ? Number(fold(text)) : Number.NaN;
  const exact = field.type === 'integer' ? Number.isSafeInteger(number) : Number.isFinite(number);
  return exact && isWithin(field, number) ? number : undefined;
}

function readList(field: FormField, value: unknown): string[] | undefined {
  const items = typeof value === 'string' ? itemsOf(field, value) : value;
  if (!Array.isArray(items) || items.some((item) => typeof item === 'object')) return undefined;
  const read = items.map((item) => (field.choices.length > 0 ? readChoice(field, String(item)) : String(item)));
  const list = [...new Set(read)];
  return list.every((item) => item !== undefined) && isWithin(field, list.length) ? list : undefined;
}

function itemsOf({ choices }: FormField, list: string): string[] {
  const names = choices.flatMap(({ value, title }) => [value, title]);
  const items = names.length > 0 ? splitList(list, names).map(({ typed }) => typed) : list.split(',');
  return items.map((item) => item.trim()).filter(Boolean);
}

function readChoice({ choices }: FormField, typed: string): string | undefined {
  if (choices.some(({ value }) => value === typed)) return typed;
  const [choice, other] = bestMatches(typed, choices, ({ value, title }) => [value, title]);
  return other ? undefined : choice?.value;
}

function fits(field: FormField, text: string): boolean {
  const wellFormed = FORMATS.get(field.format)?.safeParse(text).success ?? true;
  return wellFormed && isWithin(field, [...text].length) && matches(field.pattern, text);
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return new RegExp(pattern ?? '', 'u').test(text);
  } catch {
    // A pattern in another dialect is left for the server to check.
    return true;
  }
}

function isWithin({ min, max }: FormField, size: number): boolean {
  return size >= (min ?? size) && size <= (max ?? size);
}
