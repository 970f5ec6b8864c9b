export interface ContentBlock {
  readonly type: string;
  readonly text?: string;
  readonly content?: string | readonly ContentBlock[];
  readonly tool_use_id?: string;
  readonly is_error?: boolean;
  readonly [field: string]: unknown;
}

/** The JSON body of a Messages API request. */
export interface MessagesBody {
  readonly model: string;
  readonly messages: readonly { readonly role: string; readonly content: string | readonly ContentBlock[] }[];
  readonly system?: string | readonly ContentBlock[];
  readonly tools?: readonly { readonly name: string; readonly input_schema?: unknown }[];
  readonly stream?: boolean;
  readonly safeguards?: unknown;
  readonly [field: string]: unknown;
}

export interface ToolResult {
  readonly toolUseId: string;
  readonly text: string;
  readonly isError: boolean;
}

/** One request to the model. Times are on this process's `performance.now()` clock. */
export interface ModelRequest {
  readonly body: MessagesBody;
  /** The HTTP headers, by their names in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly model: string;
  readonly system: string;
  readonly toolNames: readonly string[];
  /** Every block that is new since the model last spoke. */
  readonly blocks: readonly ContentBlock[];
  /** The text of those blocks, with the reminders that Claude Code adds. */
  readonly texts: readonly string[];
  /** The user's new texts without those reminders, joined by newlines. */
  readonly prompt: string;
  /** The prompt that opened this conversation. It tells a subagent's requests from its parent's. */
  readonly firstPrompt: string;
  /** The tool results that are new since the model last spoke. */
  readonly results: readonly ToolResult[];
  readonly receivedAt: number;
  /** Each text delta of the reply so far, and when it left. */
  readonly sent: { readonly text: string; readonly at: number }[];
  /** When the reply was complete, or ended in its fault. */
  endedAt?: number;
  /** Whether the client closed the connection before the reply was complete. */
  hungUp: boolean;
}

export function describeRequest(body: MessagesBody, headers: ModelRequest['headers']): ModelRequest {
  const { messages } = body;
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const firstReply = messages.findIndex(({ role }) => role === 'assistant');
  const blocks = fresh.flatMap(({ content }) => asBlocks(content));
  return {
    body,
    headers,
    model: body.model,
    system: textsOf(body.system).join('\n'),
    toolNames: (body.tools ?? []).map(({ name }) => name),
    blocks,
    texts: textsOf(blocks),
    prompt: promptOf(fresh),
    firstPrompt: promptOf(firstReply < 0 ? messages : messages.slice(0, firstReply)),
    results: blocks.filter(({ type }) => type === 'tool_result').map(describeResult),
    receivedAt: performance.now(),
    sent: [],
    hungUp: false,
  };
}

/** Claude Code offers its own tools in a conversation, and none when it asks for a title or a summary of a page. */
export function isSideCall({ body }: ModelRequest): boolean {
  return !body.tools?.some((tool) => tool.input_schema !== undefined);
}

function promptOf(messages: MessagesBody['messages']): string {
  return messages
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => textsOf(content))
    .filter((text) => !text.startsWith('<system-reminder>'))
    .join('\n');
}

function describeResult(block: ContentBlock): ToolResult {
  return { toolUseId: block.tool_use_id ?? '', text: textsOf(block.content).join('\n'), isError: !!block.is_error };
}

function asBlocks(content: ContentBlock['content'] = []): readonly ContentBlock[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textsOf(content: ContentBlock['content']): string[] {
  return asBlocks(content).flatMap(({ type, text }) => (type === 'text' && text !== undefined ? [text] : []));
}
