// Puts a helper's function on the way of a request.
import { addToListOption } from '../../../edit/options';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { STEPS, traceOutline } from '../../../flow/trace';
import { isText } from '../../../flow/values';
import { hookedAt, type Hook, type ModelRequest } from '../../../frameworks/framework';
import { optionOf } from '../../../frameworks/options';
import { itemsOf, messageOf, takesTurns } from '../../../prompt/messages';
import { bindingOf, lookup } from '../../../semantic/scopes';
import type { Site } from '../../../site';
import { parenthesesFor, wrapping } from '../../../syntax/change';
import { isPython } from '../../../syntax/file';
import { writerOf } from '../../../syntax/languages';
import { isSelf } from '../../../syntax/shapes';
import type { Node, SourceFile } from '../../../syntax/tree';

export interface Attachment {
  file: SourceFile;
  /** The functions that the new code uses. */
  names: string[];
  /** The one of them that moves the text. Attachments with the same one share most of their code. */
  mainFunction: string;
  write(plan: EditPlan): void;
}

export function attachAtHook(hook: Hook, name: string): Attachment {
  const { file } = hookedAt(hook);
  const writer = writerOf(file);
  const fn = writer.name(name);
  const adapter = 'adapter' in hook && hook.adapter ? writer.name(hook.adapter) : undefined;
  const first = 'first' in hook && hook.first ? writer.name(hook.first) : undefined;
  const write = (plan: EditPlan): void => {
    switch (hook.kind) {
      case 'options': {
        const changes = writer.wrapOptions(hook.call, hook.position, fn);
        return plan.add(...(changes ?? refuse('The arguments of the request are spread from a list.')));
      }
      case 'record':
        return plan.add(...wrapping(hook.node, ...writer.withOptions(fn)));
      case 'pipe': {
        const [before, after] = writer.pipe(fn);
        const [open, close] = hook.node.operator === '|' ? ['', ''] : parenthesesFor(hook.node);
        return plan.add(...wrapping(hook.node, before + open, close + after));
      }
      case 'list':
        return addToListOption(plan, hook.call, hook.option, adapter ? `${adapter}(${fn})` : fn);
      case 'value':
        if (adapter) return plan.add(...wrapping(hook.node, `${adapter}(`, `, ${fn})`));
        return plan.add(...wrapping(hook.node, first ? `${fn}(${first}(` : `${fn}(`, first ? '))' : ')'));
    }
  };
  return { file, names: [fn, adapter, first].filter((each) => each !== undefined), mainFunction: name, write };
}

/** `keepReminders(system, history)`, where the request is given its prompt. */
export function attachToList(request: ModelRequest, { layer }: Site): Attachment {
  const messages = request.messages ?? refuse('The request has no list of messages.');
  if (!itemsOf(messages).at(-1)?.isList) refuse('The newest message is made for this one request.');
  const inline = itemsOf(messages).map(({ node }) => messageOf(node));
  const option = layer === 'tools' ? optionOf(request, 'tools') : optionOf(request, 'system', 'instructions');
  const prompt = option ?? inline.find((message) => message?.role === 'system')?.content ?? messages;
  const history = prompt === messages ? messages : historyBehind(messages, prompt);
  if (!history || !itemsOf(history).every(({ node, isList }) => !isList || isVariable(node)))
    refuse('The list that keeps the messages has no name where the request is made.');
  const { file } = prompt;
  const fn = writerOf(file).name(takesAny(prompt) ? 'keepAllReminders' : 'keepReminders');
  const write = (plan: EditPlan): void =>
    plan.add(...wrapping(prompt, `${fn}(`, prompt === history ? ')' : `, ${history.text})`));
  return { file, names: [fn], mainFunction: 'keepReminders', write };
}

/**
 * Whether the helper must take a prompt of any shape. JavaScript has a shorter one for a string, and Python one for
 * both.
 */
function takesAny(prompt: Node): boolean {
  return !isPython(prompt.file) && !isText(prompt);
}

/** The list that the program adds its turns to, and not a copy that is made for the request. */
function historyBehind(messages: Node, at: Node): Node | undefined {
  const lists = traceOutline(messages, STEPS.oneValue)
    .filter(({ node, path, rendered }) => !path.length && !rendered && isVariable(node) && isVisibleAt(node, at))
    .map(({ node }) => node);
  return lists.find(takesTurns) ?? lists[0];
}

function isVariable(node: Node): boolean {
  return /^(name|member)$/.test(node.kind) && !node.all('call').length;
}

function isVisibleAt(variable: Node, at: Node): boolean {
  const root = variable.at(variable.start);
  if (variable.file !== at.file) return false;
  return isSelf(root) ? root.closest('class') === at.closest('class') : bindingOf(root) === lookup(root.text, at);
}
