import { stripVTControlCharacters } from 'node:util';
import { asFields, asText, type Fields } from '../../../lib/fields.ts';
import { blocksOf, type Image, imagesOf, tagged, textsOf, unescapeXml, withoutReminders } from '../../tools/content.ts';
import type { TranscriptRecord } from '../file/records.ts';
import { isFromTeammate, messageCause, scheduleCause, teammateCauses } from './causes.ts';

/** Claude Code files much under the role `user`, and little of it is the user's. */
export type Utterance =
  | { type: 'words'; text: string; images: Image[] }
  /** A slash command or a `!` command, as it was typed. */
  | { type: 'command'; text: string }
  | { type: 'command-output'; text: string }
  | { type: 'shell-output'; text: string }
  | { type: 'interruption' }
  | { type: 'notifications'; text: string }
  /** Anything else that sets Claude to work, each as a sentence for the user. */
  | { type: 'causes'; texts: string[] };

/** Claude Code's own tags have a dash or an underscore in their names, and wrap the whole of a text block. */
const INTERNAL_BLOCK = /^<([a-z]+[-_][a-z_-]+)[\s>].*<\/\1>$/s;
/** The scratch copy of an editor's attachment, as `composeMessage` names it. */
const ATTACHMENT_MENTION = /(?<!\S)@\/\S*\/attachments\/\d+\.\d+-(\S+)/g;

/** What a record says in the user's name, if anything. */
export function utteranceOf(record: TranscriptRecord): Utterance | undefined {
  if (record.type === 'system' && record.subtype === 'local_command') return internalUtterance(asText(record.content));
  if (record.subtype === 'scheduled_task_fire') return { type: 'causes', texts: [scheduleCause(record)] };
  if (record.type === 'user' && !record.isCompactSummary) {
    return classify(asFields(record.message).content, record, record.promptSource !== undefined);
  }
  const attachment = asFields(record.attachment);
  if (attachment.type !== 'queued_command') return undefined;
  return classify(attachment.prompt, attachment, attachment.humanTurn === true);
}

/** Whether a record's or a hook's words are this message, which was typed into the input box. */
export function isSameMessage(typed: string, recorded: string): boolean {
  return essenceOf(typed) === essenceOf(recorded);
}

/** Whether a text of several lines has such a message among them. */
export function quotes(text: string, typed: string): boolean {
  const linesOf = (whole: string): string => `\n${whole.split('\n').map(essenceOf).filter(Boolean).join('\n')}\n`;
  return linesOf(text).includes(linesOf(typed));
}

/** Without what Claude Code adds to a message or takes from it. */
function essenceOf(text: string): string {
  return withAttachmentMarks(withoutPasteTags(text), true)
    .replace(/[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, '')
    .normalize();
}

function classify(content: unknown, marks: Fields, isPrompt: boolean): Utterance | undefined {
  const { origin, isMeta, promptSource } = marks;
  const blocks = blocksOf(content);
  if (blocks.some(({ type }) => type === 'tool_result')) return undefined;
  const texts = textsOf(blocks);
  const sender = asText(asFields(origin).kind);
  if (isMeta || promptSource === 'system' || (sender && sender !== 'human'))
    return strangersUtterance(texts.join('\n'), marks);
  // Where the record vouches for a prompt, one that looks like Claude Code's own markup is still the user's.
  const internal = isPrompt ? undefined : internalUtterance(texts.join('\n'));
  if (internal) return internal;
  const isOwn = (text: string, index: number): boolean =>
    (isPrompt && index === texts.length - 1) || !INTERNAL_BLOCK.test(text.trim());
  const own = texts.map(withoutPasteTags).filter(isOwn).join('\n');
  const images = imagesOf(blocks);
  const text = withAttachmentMarks(isPrompt ? own : withoutReminders(own), images.length > 0);
  return text.trim() || images.length > 0 ? { type: 'words', text, images } : undefined;
}

function strangersUtterance(text: string, marks: Fields): Utterance | undefined {
  if (isFromTeammate(text)) return { type: 'causes', texts: teammateCauses(text) };
  // What another session writes can look like anything.
  const isMessage = ['peer', 'channel'].includes(asText(asFields(marks.origin).kind));
  if (!isMessage && text.includes('<task-notification>')) return { type: 'notifications', text };
  const cause = messageCause(marks, text);
  return cause ? { type: 'causes', texts: [cause] } : undefined;
}

function internalUtterance(text: string): Utterance | undefined {
  if (isFromTeammate(text)) return { type: 'causes', texts: teammateCauses(text) };
  if (/^\[Request interrupted by user[^\]]*\]$/.test(text)) return { type: 'interruption' };
  const joined = (separator: string, ...names: string[]): string =>
    names.flatMap((name) => tagged(text, name) || []).join(separator);
  switch (/^\s*<([a-z-]+)>/.exec(text)?.[1]) {
    case 'command-name':
    case 'command-message':
      return { type: 'command', text: joined(' ', 'command-name', 'command-args').replace(/^\/?/, '/') };
    case 'bash-input':
      return { type: 'command', text: `!${joined('', 'bash-input')}` };
    case 'local-command-stdout':
    case 'local-command-stderr':
      return { type: 'command-output', text: plain(joined('\n', 'local-command-stdout', 'local-command-stderr')) };
    case 'bash-stdout':
    case 'bash-stderr':
      return { type: 'shell-output', text: unescapeXml(plain(joined('\n', 'bash-stdout', 'bash-stderr'))) };
    case 'task-notification':
      return { type: 'notifications', text };
    default:
      return undefined;
  }
}

function plain(output: string): string {
  return stripVTControlCharacters(output).trimEnd();
}

function withoutPasteTags(text: string): string {
  const bare = text.replace(/<pasted_content id="\w*">\n?|\n?<\/pasted_content id="\w*">/g, '');
  return bare === text ? text : bare.replace(/^\n+/, '').trimEnd();
}

/** An editor's attachment reached Claude as the mention of a scratch file, and an image as a placeholder. */
function withAttachmentMarks(text: string, hasImages: boolean): string {
  const marked = text.replace(ATTACHMENT_MENTION, '[$1]');
  return hasImages ? marked.replace(/ ?\[Image #\d+\]/g, '').trim() : marked;
}
