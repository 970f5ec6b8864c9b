import type { PermissionOption, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Frame } from './acp-schema.ts';

interface CardParams {
  sessionId?: string;
  toolCall?: ToolCallUpdate;
  options?: PermissionOption[];
  toolCallId?: string;
  message?: string;
  requestedSchema?: { properties?: Record<string, Record<string, unknown>>; required?: string[] };
}

/** A permission request or a form, open in the editor until the test answers it. */
export class Card {
  readonly kind: 'permission' | 'form';
  readonly params: CardParams;
  /** Whether the agent has taken the card back. */
  withdrawn = false;
  answered = false;

  constructor(
    request: Frame,
    /** The card's place in the editor's `frames`. */
    readonly index: number,
    private readonly send: (response: Frame) => void,
  ) {
    this.kind = request.method === 'elicitation/create' ? 'form' : 'permission';
    this.params = request.params ?? {};
  }

  /** The tool call id that the card is raised under. */
  get id() {
    return this.params.toolCall?.toolCallId ?? this.params.toolCallId;
  }

  get title() {
    return this.params.toolCall?.title ?? this.params.message;
  }

  get toolCall() {
    return this.params.toolCall;
  }

  get options() {
    return this.params.options ?? [];
  }

  /** A form's fields, by name. */
  get fields() {
    return this.params.requestedSchema?.properties ?? {};
  }

  /** Presses the first button with this kind, id or name, or failing that the first whose name contains it. */
  choose(wanted: string | RegExp) {
    const option =
      this.options.find(({ kind, optionId, name }) => [kind, optionId, name].some((label) => label === wanted)) ??
      this.options.find(({ name }) => (typeof wanted === 'string' ? name.includes(wanted) : wanted.test(name)));
    if (!option) throw new Error(`No option ${wanted} on ${JSON.stringify(this.params)}`);
    this.respond({ result: { outcome: { outcome: 'selected', optionId: option.optionId } } });
  }

  submit(content: Record<string, unknown>) {
    this.respondToForm({ action: 'accept', content });
  }

  decline() {
    this.respondToForm({ action: 'decline' });
  }

  /** Dismisses the card without an answer. */
  cancel() {
    this.respond({ result: this.kind === 'form' ? { action: 'cancel' } : { outcome: { outcome: 'cancelled' } } });
  }

  /** Answers as an editor that could not show the card. */
  fail(code = -32603, message = 'The editor could not show this card') {
    this.respond({ error: { code, message } });
  }

  /** Sends any response, also a malformed one. */
  respond(response: Pick<Frame, 'result' | 'error'>) {
    if (this.answered) throw new Error(`The card ${this.id} was answered twice`);
    this.answered = true;
    this.send(response);
  }

  private respondToForm(result: object) {
    if (this.kind !== 'form') throw new Error(`Not a form: ${JSON.stringify(this.params)}`);
    this.respond({ result });
  }
}
