import { denyCall, type HookReply, noteBeforeCall, passThrough } from '../../claude/hooks/replies.ts';
import {
  askInTextReason,
  parseQuestions,
  partlyStoredContext,
  storedAnswersReason,
} from '../../claude/tools/questions.ts';
import { isQuestionTool } from '../../claude/tools/tools.ts';
import { log } from '../../lib/log.ts';
import { shellQuote } from '../../lib/text.ts';
import { describeAnswers, type Question, type StoredAnswer } from '../../model/questions.ts';
import type { StoredAnswers } from '../../store/preferences.ts';

export interface QuestionCall {
  toolName: string;
  input: unknown;
  stored(questions: Question[]): StoredAnswers;
  /** The name of a connected viewer that can answer only with a message. */
  chatViewer: string | undefined;
  /** Tell Claude of stored answers that cover only some of the questions. */
  hintAtStored?: boolean;
}

export interface QuestionRoute {
  reply: HookReply;
  /** A line for the viewers. */
  notice?: string;
  /** The stored answers that the notice tells of. */
  used?: StoredAnswer[];
  /** Claude will ask in text, so the session waits for the user although the turn ends. */
  awaitsMessage?: boolean;
}

/** Decides at PreToolUse how a question travels. On any error or doubt it goes on to its card. */
export function routeQuestion(call: QuestionCall): QuestionRoute {
  try {
    const questions = isQuestionTool(call.toolName) ? parseQuestions(call.input) : undefined;
    return questions ? route(questions, call) : { reply: passThrough() };
  } catch (error) {
    log.error('could not route a question', error);
    return { reply: passThrough() };
  }
}

function route(questions: Question[], { stored, chatViewer, hintAtStored }: QuestionCall): QuestionRoute {
  const { answers: found, sources = [], problem } = stored(questions);
  const answers = questions.map((_, index) => found[index] ?? { picked: [] });
  const covered = questions.filter((_, index) => found[index]).length;

  if (covered === questions.length) {
    const used = sources.flatMap((source) => source ?? []);
    return {
      reply: denyCall(storedAnswersReason(questions, answers)),
      notice: used.map(storedNotice).join('\n'),
      used,
    };
  }
  if (chatViewer !== undefined) {
    const notice = `Claude will ask in plain text, because ${chatViewer} is connected. Answer with a message.`;
    return {
      reply: denyCall(askInTextReason({ questions })),
      notice: problem ? `${problem}\n${notice}` : notice,
      awaitsMessage: true,
    };
  }
  if (covered > 0 && hintAtStored) return { reply: noteBeforeCall(partlyStoredContext(questions, answers)) };
  return { reply: passThrough(), notice: problem };
}

/** Its command works from any folder. */
function storedNotice(used: StoredAnswer): string {
  const { question, project } = used;
  const scope = project === undefined ? '--global' : `--project ${shellQuote(project)}`;
  const forget = `tandem prefs rm ${scope} ${question.startsWith('-') ? '-- ' : ''}${shellQuote(question)}`;
  return `Used your stored preference ${describeAnswers([used], [used]).join('')}. To forget it: ${forget}`;
}
