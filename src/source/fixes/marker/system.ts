// Puts a marker at the end of the system prompt.
import { addEntry } from '../../edit/options';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { reindented } from '../../edit/statements';
import { mayBeOlderThan } from '../../edit/versions';
import { aliasesOf, ingredientsOf, isDeclaredOptional, isText, sourcesOf } from '../../flow/values';
import { optionOf } from '../../frameworks/options';
import { messageOf } from '../../prompt/messages';
import { lookup } from '../../semantic/scopes';
import { readsOf } from '../../semantic/uses';
import { keyOfShorthand, replacement, wrapping } from '../../syntax/change';
import { conditionsAround } from '../../syntax/control';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { indentOf, startsLine } from '../../syntax/layout';
import { callOf, valueAt } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { mayUseOtherModels } from './langchain';
import { addInjectionPoints } from './request';
import { markerNear, type Target } from './target';

/** Stands for the prompt's own code while the code around it is written. */
const PROMPT = '\0';
const LONGEST_INLINE_PROMPT = 30;

export function markSystem(plan: EditPlan, target: Target): void {
  const { request, style } = target;
  if (style === 'litellm') return addInjectionPoints(plan, request, ['system']);
  const system = systemOf(target);
  if (!system || style === 'unknown') refuse('Cacheblame found no system prompt in this request.');
  if (style === 'converse') return addCachePoint(plan, system);
  if (style === 'ai-sdk') return markAiSdkSystem(plan, system, target);
  if (sourcesOf(system).some(({ kind }) => kind === 'list' || kind === 'comprehension'))
    return markLastBlock(plan, system);

  const writer = writerOf(system.file);
  const block = { type: writer.constant('text', system), text: PROMPT, cache_control: markerNear(system) };
  const condition = style === 'langchain' && mayUseOtherModels(system) ? claudeTest(system) : undefined;
  if (condition) {
    const blocks = `[${writer.record(block)}]`;
    return rewrite(plan, system, either(system, condition, blocks, PROMPT));
  }
  const blocks = `[${recordAt(system, block)}]`;
  rewrite(plan, system, mayBeEmpty(system) ? writer.unlessAbsent(PROMPT, blocks) : blocks);
}

/** The request's `system` option, or the content of its system message. */
export function systemOf({ request, style }: Target): Node | undefined {
  const option = optionOf(request, 'system', 'instructions');
  if (option ?? (style === 'anthropic' || style === 'converse')) return option;
  const inputs = [...request.prompts, ...(style === 'langchain' ? request.endpoint : [])];
  const messages = inputs.flatMap(ingredientsOf).flatMap((node) => messageOf(node) ?? []);
  return messages.find(({ role }) => role === 'system')?.content;
}

/** Puts code around the prompt. Only a plain name may stand in it twice. */
function rewrite(plan: EditPlan, system: Node, code: string): void {
  const [before = '', after = '', third] = code.split(PROMPT);
  if (third === undefined) return plan.add(...wrapping(system, before, after));
  if (!/^(name|member|index)$/.test(system.kind)) refuse('The system prompt cannot always be marked.');
  const key = keyOfShorthand(system);
  plan.add(replacement(system, key + code.replaceAll(PROMPT, reindented(system, ''))));
}

/** On one line, or with a line for each entry where the prompt is long and stands on a line of its own. */
function recordAt(system: Node, entries: Record<string, string>): string {
  const writer = writerOf(system.file);
  const option = system.parent?.kind === 'pair' ? system.parent : system;
  const isLong = system.text.length > LONGEST_INLINE_PROMPT && !system.text.includes('\n');
  if (!isLong || !startsLine(option)) return writer.record(entries);
  const indent = indentOf(option);
  const lines = Object.entries(entries).map(
    ([key, value]) => `${indent}${writer.indent}${writer.entry(key, value)},\n`,
  );
  return `{\n${lines.join('')}${indent}}`;
}

function either(near: Node, condition: string, then: string, otherwise: string): string {
  const { indent } = writerOf(near.file);
  const outer = `\n${indentOf(near)}`;
  const inner = outer + indent;
  if (!isPython(near.file)) return `${condition}${inner}? ${then}${inner}: ${otherwise}`;
  return `(${inner}${then}${inner}if ${condition}${inner}else ${otherwise}${outer})`;
}

/** Code that tests whether the model is Claude, since other providers may refuse a block with a marker. */
function claudeTest(system: Node): string {
  const writer = writerOf(system.file);
  const model = ['model', 'modelName', 'model_name']
    .flatMap((name) => lookup(name, system)?.definitions[0] ?? [])
    .find(({ target, kind, node }) => {
      const isName = kind === 'parameter' || /=\s*(["'`]|[A-Z_]+\b)/.test(target.parent?.text ?? node.text);
      return target.end < system.start && isName;
    })?.target.text;
  if (!model) refuse('The model may be of another provider, which could refuse the marker.');
  const claude = writer.string('claude');
  return isPython(system.file) ? `${claude} in ${model}` : `${model}.includes(${claude})`;
}

function markLastBlock(plan: EditPlan, system: Node): void {
  const [list, another] = sourcesOf(system);
  const isShared = ({ node }: { node: Node }): boolean => {
    const named = callOf(node)?.callee ?? node;
    return /^(name|member)$/.test(named.kind) && readsOf(named).length !== 1;
  };
  // Another request that gets the list may have no room for a marker.
  const isOwn = list?.kind === 'list' && !another && !aliasesOf(system).some(isShared);
  const last = isOwn ? list.children.at(-1) : undefined;
  if (last?.kind !== 'object') refuse('The blocks of the system prompt are made elsewhere.');
  if (valueAt(last, 'cache_control')) refuse('The system prompt has a marker already.');
  addEntry(plan, last, 'cache_control', markerNear(last));
}

function addCachePoint(plan: EditPlan, system: Node): void {
  const writer = writerOf(system.file);
  const point = writer.record({ cachePoint: writer.record({ type: writer.constant('default', system) }) });
  if (system.kind === 'list') return plan.append(system, point);
  if (mayBeEmpty(system)) refuse('The system prompt may be absent.');
  rewrite(plan, system, `[${writer.spread(PROMPT)}, ${point}]`);
}

function markAiSdkSystem(plan: EditPlan, system: Node, { request, evidence }: Target): void {
  const writer = writerOf(system.file);
  const option: Record<string, string> =
    evidence?.api === 'converse'
      ? { bedrock: writer.record({ cachePoint: writer.record({ type: writer.string('default') }) }) }
      : { anthropic: writer.record({ cacheControl: markerNear(system) }) };
  const providerOptions = writer.record(option);
  const message = system.closest('object');
  if (message && messageOf(message)) return addEntry(plan, message, 'providerOptions', providerOptions);
  if (mayBeOlderThan(request.node.file, 'ai', '6')) refuse('Before AI SDK 6, the system prompt takes no options.');
  if (!isText(system) && mayBeEmpty(system)) refuse('The system prompt may be absent.');
  rewrite(
    plan,
    system,
    recordAt(system, { role: writer.constant('system', system), content: PROMPT, providerOptions }),
  );
}

/** Whether the system prompt may be empty or absent. A provider refuses a marker on an empty block. */
export function mayBeEmpty(system: Node): boolean {
  if (conditionsAround(system).some(({ text }) => text.replace(/^\(|\)$/g, '') === system.text)) return false;
  const isBlank = (source: Node): boolean =>
    /^(None|null|undefined)$/.test(source.text) || constantOf(source)?.trim() === '';
  // A name at the end of the trace is a value that comes from where it cannot be seen.
  const isUnseen = ({ kind }: Node): boolean => system.kind !== 'call' && /^(name|member|index)$/.test(kind);
  return isDeclaredOptional(system) || sourcesOf(system).some((source) => isBlank(source) || isUnseen(source));
}
