/** Only `text` is the user's own words. The rest reaches Claude marked as attached. */
export type PromptPart =
  | { type: 'text'; text: string }
  | { type: 'link'; uri: string; name: string }
  /** `data` is base64. */
  | { type: 'image'; mimeType: string; data: string }
  /** Content that may exist nowhere on disk, such as an unsaved buffer. */
  | { type: 'attachment'; uri: string; content: string; encoding: 'utf8' | 'base64'; mimeType?: string };

export type Prompt = PromptPart[];

/** The prompt as one text for a person to read, with a short mark for each thing attached. */
export function promptText(prompt: Prompt): string {
  return joinParts(
    prompt.map((part) => {
      if (part.type === 'text') return part.text;
      if (part.type === 'image') return '[image]';
      return `[${part.type === 'link' ? part.name : part.uri}]`;
    }),
  );
}

/** Editors split a sentence around a mention, so parts get a space between them only where they have none. */
export function joinParts(parts: string[]): string {
  return parts.reduce(
    (whole, part) => (/\S$/.test(whole.slice(-1)) && /^\S/.test(part) ? `${whole} ${part}` : whole + part),
    '',
  );
}
