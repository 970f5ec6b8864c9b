import { asList, isRecord } from '../../lib/fields.ts';

export interface Choice {
  value: string;
  title: string;
}

/** One property of an MCP server's form. */
export interface FormField {
  name: string;
  title: string;
  description: string;
  required: boolean;
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array';
  /** What may be picked: one, or for an array several. Empty where any value will do. */
  choices: Choice[];
  /** The bounds of a number, or of the length of a string or an array. */
  min?: number;
  max?: number;
  format?: string;
  pattern?: string;
  default?: unknown;
}

const TYPES = ['number', 'integer', 'boolean', 'array'] as const;

export function formFields({ properties, required }: Record<string, unknown>): FormField[] {
  return Object.entries(isRecord(properties) ? properties : {}).map(([name, value]) => {
    const property = isRecord(value) ? value : {};
    return {
      name,
      title: stringOf(property.title) || name,
      description: stringOf(property.description) ?? '',
      required: asList(required).includes(name),
      type: TYPES.find((type) => type === property.type) ?? 'string',
      choices: choicesOf(isRecord(property.items) ? property.items : property),
      min: numberOf(property.minimum ?? property.minLength ?? property.minItems),
      max: numberOf(property.maximum ?? property.maxLength ?? property.maxItems),
      format: stringOf(property.format),
      pattern: stringOf(property.pattern),
      default: property.default,
    };
  });
}

/** What a field takes, in words that follow "must be". */
export function expectation({ type, choices, min, max, format, pattern }: FormField): string {
  const bounds = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  const within = (unit = ''): string => (bounds.length > 0 ? ` of ${bounds.join(' and ')}${unit}` : '');
  const values = choices.map(({ value }) => JSON.stringify(value)).join(', ');
  if (type === 'array') return `a list${within(' items')}${values && ` from ${values}`}`;
  if (values) return `one of ${values}`;
  if (type === 'boolean') return 'yes or no';
  if (type !== 'string') return `${type === 'integer' ? 'a whole number' : 'a number'}${within()}`;
  const kind = FORMATS.get(format ?? '')?.words ?? 'text';
  return `${kind}${within(' characters')}${pattern ? ` that matches /${pattern}/` : ''}`;
}

/** A value of the field's kind, to show how the form is answered. */
export function exampleValue(field: FormField): unknown {
  const { type, choices, min, max, format } = field;
  if (field.default !== undefined) return field.default;
  if (type === 'array') return choices.slice(0, min || 1).map(({ value }) => value);
  if (choices[0]) return choices[0].value;
  if (type === 'boolean') return false;
  if (type !== 'string') return min ?? Math.min(1, max ?? 1);
  return FORMATS.get(format ?? '')?.example ?? 'text'.padEnd(Math.min(min ?? 0, 80), '.').slice(0, max);
}

const FORMATS = new Map([
  ['email', { words: 'an email address', example: 'you@example.com' }],
  ['uri', { words: 'a URL', example: 'https://example.com' }],
  ['date', { words: 'a date such as 2030-01-31', example: '2030-01-31' }],
  ['date-time', { words: 'a time such as 2030-01-31T09:00:00Z', example: '2030-01-31T09:00:00Z' }],
]);

function choicesOf(property: Record<string, unknown>): Choice[] {
  const titled = asList(property.oneOf ?? property.anyOf).filter(isRecord);
  const values = titled.length > 0 ? titled.map((choice) => choice.const) : asList(property.enum);
  const titles = titled.length > 0 ? titled.map((choice) => choice.title) : asList(property.enumNames);
  return values.flatMap((value, index) =>
    typeof value === 'string' ? [{ value, title: stringOf(titles[index]) || value }] : [],
  );
}

function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
