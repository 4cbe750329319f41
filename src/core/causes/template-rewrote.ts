// The messages for what src/template finds by rendering a chat template.
import { quote } from '../base/format';
import type { JsonObject } from '../base/json';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import type { TemplateRewrite, RewriteKind } from '../model/rendering';
import { RANK } from './miss-context';

interface Wording {
  cause: CauseId;
  title: string;
  /** Goes on from "The template". */
  does: string;
  cost: string;
  /** What helps where the template has no switch. */
  cure: string;
}

const EDIT_IT = 'Run `cacheblame template` on the template, which offers an edit if it can prove one.';

export const REWRITES: Record<RewriteKind, Wording> = {
  'strips-reasoning': {
    cause: 'template-rewrote',
    title: 'Template strips earlier reasoning',
    does: 'leaves out the reasoning of earlier replies',
    cost: 'Each new user message makes the engine work through everything since the last one again.',
    cure: EDIT_IT,
  },
  'moves-tools': {
    cause: 'template-rewrote',
    title: 'Template moves the tools',
    does: 'moves the tools as the conversation grows',
    cost: 'The engine works through all that followed their old place again.',
    cure: EDIT_IT,
  },
  'moves-system': {
    cause: 'template-rewrote',
    title: 'Template moves the system prompt',
    does: 'moves or leaves out the system prompt as the conversation grows',
    cost: 'The engine works through all that followed its old place again.',
    cure: EDIT_IT,
  },
  'hoists-system': {
    cause: 'system-hoisted',
    title: 'Template moves a system message to the front',
    does: 'moves a late system message to the front',
    cost: 'Each such message makes the engine work through the whole history again.',
    cure: 'Send such a notice in the user role, inside <system-reminder> tags.',
  },
  'prints-date': {
    cause: 'template-rewrote',
    title: 'Template prints the date',
    does: 'prints the date',
    cost: 'Each new day makes the engine work through every conversation again.',
    cure: 'If once a day is too often, take the date out of a copy of the template, and send it in a user message.',
  },
  'prints-time': {
    cause: 'template-rewrote',
    title: 'Template prints the time',
    does: 'prints the time of day',
    cost: 'Each tick of that clock makes the engine work through all that follows it again.',
    cure: 'Take the time out of a copy of the template, and send it in a user message.',
  },
  'changes-reply-opening': {
    cause: 'template-rewrote',
    title: 'Template renders the last reply differently',
    does: 'renders a past reply otherwise than the model wrote it',
    cost: 'The engine works through the last reply again, and a recurrent model may go back further.',
    cure: 'This costs little while replies are short.',
  },
  'rewrites-history': {
    cause: 'template-rewrote',
    title: 'Template rewrites earlier messages',
    does: 'renders earlier messages differently as the conversation grows',
    cost: 'The engine works through all that follows them again.',
    cure: EDIT_IT,
  },
};

export function templateRewrote(rewrite: TemplateRewrite): Fault {
  const { kind, line, path, layer, before, after, location, isFirst } = rewrite;
  const { cause, title, does, cure } = REWRITES[kind];
  const change = `${quote(before, 40)} became ${quote(after, 40)}`;
  return {
    cause,
    key: `${kind} ${line}`,
    title,
    message: `Line ${line} of the chat template ${does}: ${path ? `at ${path}, ` : ''}${change}.`,
    cure: rewrite.switch ? describeSwitch(rewrite.switch) : cure,
    layer,
    templateLine: location,
    rank: isFirst ? RANK.unreachable : RANK.behindText,
  };
}

export function describeSwitch(variables: JsonObject): string {
  const json = JSON.stringify(variables);
  return `Use the template's own switch: send "chat_template_kwargs": ${json} with each request, or give llama-server that JSON as --chat-template-kwargs.`;
}
