import { isRecord } from '../../lib/files.ts';

// Tool inputs are whatever the model wrote, and results change between versions. These readers take a field of the
// wrong type as an empty one, so that it costs that field and never the call.

export type Fields = Record<string, unknown>;

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asCount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

export function asFields(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function asFieldsList(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function asTexts(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
