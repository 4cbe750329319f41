// Sends every tool on every turn and names the allowed ones apart, where the provider enforces that.
//
//   before: tools: ALL.filter(isAllowed)
//   after:  tools: ALL, tool_choice: { type: 'allowed_tools', mode: 'auto', tools: … }
import type { Evidence } from '../../core/model/evidence';
import { rulesFor } from '../../core/providers';
import { addImport, moduleName } from '../edit/imports';
import { addOption } from '../edit/options';
import { EditPlan } from '../edit/plan';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { reindented } from '../edit/statements';
import { sourcesOf } from '../flow/values';
import type { ModelRequest } from '../frameworks/framework';
import { endpointOf } from '../prompt/endpoint';
import { bindingOf, lookup } from '../semantic/scopes';
import type { Fix, Remedies } from '../site';
import { applied, replacement, type CodeRange } from '../syntax/change';
import { isPython } from '../syntax/file';
import { writerOf } from '../syntax/languages';
import type { Writer } from '../syntax/languages/writer';
import { statementOf } from '../syntax/layout';
import { callOf, isSelf, ternaryOf, unwrap, valueAt } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';
import { requestsWithTool, toolListOf } from './tools';

const BY_HAND =
  'Send the same tools on every turn, state the mode in a reminder, and refuse a forbidden call where tools are run.';

export function allowedTools(choice: Node, evidence: Evidence | undefined): Remedies {
  // Blame also names a tool's definition and the plain list, where nothing is chosen.
  if (/^(name|member|object|list|function|class)$/.test(choice.kind)) return { fixes: [] };
  const requests = requestsWithTool(choice);
  const [first] = requests;
  if (!first || !requests.every((request) => enforcesChoice(request, evidence))) {
    const reason = `Cacheblame knows no way to tell this model which tools are allowed and keep its cache, and sending them all would widen what the agent may do. ${BY_HAND}`;
    return { fixes: [], advice: { reason } };
  }
  if (!first.api) return { fixes: [], advice: frameworkAdvice(first, evidence) };
  const fix = attempt(() => fixFor(choice, requests));
  if (!(fix instanceof Refusal)) return { fixes: [fix] };
  const tools = first.options.get('tools');
  const writer = writerOf(first.node.file);
  const reason = `${fix.message} Pass every tool as \`tools\`, and this as \`tool_choice\`.`;
  const code = tools && toolChoice(reindented(tools, ''), first, 'auto', writer);
  return { fixes: [], advice: { reason, code, language: writer.language } };
}

/**
 * Whether the request goes to a model of OpenAI's that enforces `allowed_tools`. Other providers of its format may not.
 */
function enforcesChoice(request: ModelRequest, evidence: Evidence | undefined): boolean {
  const endpoint = endpointOf(request, evidence);
  const model = request.options.get('model');
  const isUnknownName = model !== undefined && constantOf(model) !== undefined;
  const { provider, toolSubset } = rulesFor({
    ...endpoint,
    model: endpoint.model ?? (isUnknownName || !request.api ? '' : 'gpt-5'),
  });
  return provider === 'openai' && toolSubset === 'parameter' && (request.api?.startsWith('openai') ?? true);
}

/** Advice in place of an edit: a framework may drop a `tool_choice` that it does not know, and so allow every tool. */
function frameworkAdvice(
  { options, allowedTools: limit, endpoint, node }: ModelRequest,
  evidence: Evidence | undefined,
): Remedies['advice'] {
  const names = options.get('activeTools');
  const usesResponses = evidence
    ? evidence.api === 'openai-responses'
    : endpoint.some(({ text }) => /^openai(\.responses)?\(/.test(text));
  if (!limit || !names || !usesResponses || options.has('providerOptions')) return { reason: BY_HAND };
  const reason = `Put this in place of \`activeTools\`. Older versions of the provider ignore it, so also refuse a call that ${quote(names)} forbids where tools are run.`;
  return { reason, code: limit(reindented(names, '')), language: writerOf(node.file).language };
}

function fixFor(choice: Node, requests: ModelRequest[]): Fix {
  const plan = new EditPlan();
  for (const request of requests) {
    const tools = request.options.get('tools');
    const existing = request.options.get('tool_choice');
    const mode = existing ? constantOf(unwrap(existing)) : 'auto';
    if (!tools || request.hasUnseenOptions || (mode !== 'auto' && mode !== 'required'))
      refuse('The request may choose its tools in another way.');
    if (toolListOf(tools).definitions.some((each) => !/function/.test(valueAt(each, 'type')?.text ?? 'function'))) {
      refuse('Some of the tools are built in.');
    }
    const writer = writerOf(tools.file);
    const allowed = tools.kind === 'name' ? tools.text : writer.name('allowedTools');
    const all = everyTool(plan, choice, tools);
    if (tools.kind !== 'name') {
      if (lookup(allowed, tools)) refuse(`The name ${allowed} is taken.`);
      plan.addBefore(tools, writer.declaration(allowed, reindented(tools, '')));
    }
    plan.add(replacement(tools, tools.type === 'shorthand_property_identifier' ? `tools: ${all}` : all));
    const value = toolChoice(allowed, request, mode, writer);
    if (existing) plan.add(replacement(existing, value));
    else addOption(plan, request, 'tool_choice', value);
  }
  const note =
    'The model sees every tool, and OpenAI lets it call only the allowed ones. The code that runs tools should still refuse the others.';
  const title = 'Send every tool, and limit them with allowed_tools';
  return { id: 'allowed-tools', title, note, edits: plan.finish() };
}

/** The code for the request's tools as they would be without the choice. */
function everyTool(plan: EditPlan, choice: Node, tools: Node): string {
  const sources = sourcesOf(tools);
  const holder = sources.find((source) => source.contains(choice));
  if (holder && sources.length === 1) {
    const cuts = choiceIn(choice);
    const names = holder
      .all('name')
      .filter((name) => !cuts.some(({ start, end }) => start <= name.start && name.end <= end));
    for (const name of names) makeVisible(plan, name, holder, tools);
    const inside = cuts.map(({ start, end }) => ({ start: start - holder.start, end: end - holder.start, text: '' }));
    return applied(holder.text, inside);
  }
  // Branches, each with the one list or a part of it.
  const covers = (list: Node, other: Node): boolean => {
    const own = toolListOf(list).definitions;
    const theirs = toolListOf(other).definitions;
    const isSame = sourcesOf(unfiltered(other)).every((source) => sourcesOf(list).includes(source));
    return isSame || (theirs.length > 0 && theirs.every((each) => own.includes(each)));
  };
  const lists = (choice.kind === 'ternary' ? ternaryOf(choice).branches : [choice]).map(unfiltered);
  const widest = lists.find(
    (list) => !/\b(filter|if)\b/.test(list.text) && sources.every((source) => covers(list, source)),
  );
  if (!widest) refuse('The list comes from several places, and no one expression gives all the tools.');
  for (const name of widest.all('name')) makeVisible(plan, name, widest, tools);
  return widest.text;
}

/** The stretches of a filter or a comprehension that do the choosing. */
function choiceIn(choice: Node): CodeRange[] {
  const { file } = choice;
  const list = unfiltered(choice);
  if (list !== choice)
    return [
      { file, start: choice.start, end: list.start },
      { file, start: list.end, end: choice.end },
    ];
  const [, loop, ...conditions] = choice.kind === 'comprehension' ? choice.children : [];
  const [condition, another] = conditions;
  return loop && condition && !another
    ? [{ file, start: loop.end, end: condition.end }]
    : refuse('No one expression gives all the tools.');
}

/** The list that a filter picks from, or else the expression itself. */
function unfiltered(wrapped: Node): Node {
  const node = unwrap(wrapped);
  const call = callOf(node);
  if (call?.name === 'filter' && call.receiver) return call.receiver;
  const [item, loop, ...rest] = node.kind === 'comprehension' ? node.children : [];
  const onlyPicks = item?.text === loop?.child('left')?.text && rest.every(({ type }) => type === 'if_clause');
  return (onlyPicks && loop?.child('right')) || node;
}

/** Makes sure that a name in some code means the same where that code is copied to. */
function makeVisible(plan: EditPlan, name: Node, code: Node, at: Node): void {
  const binding = bindingOf(name);
  const hasSelf = /\b(this|self)\./.test(code.text);
  if (hasSelf && code.closest('class') !== at.closest('class')) refuse('The tools belong to another object.');
  if (!binding || isSelf(name) || code.contains(binding.scope) || lookup(binding.name, at) === binding) return;
  const [definition] = binding.definitions;
  const isExported =
    definition &&
    binding.scope === name.file.root &&
    (isPython(name.file) || /^export\s+(?!default)/.test(statementOf(definition.node).text));
  const module = isExported && name.file !== at.file ? moduleName(at.file, name.file.path) : undefined;
  if (!module) refuse(`${binding.name} is not available where the request is made.`);
  addImport(plan, at.file, [binding.name], module);
}

/** An empty list of allowed tools is spelled `none`. */
function toolChoice(allowed: string, { api, options }: ModelRequest, mode: string, writer: Writer): string {
  const isChat = api === 'openai-chat';
  const tools = options.get('tools');
  const name = writer.access('tool', isChat ? ['function', 'name'] : ['name']);
  const item = writer.record({
    type: writer.string('function'),
    ...(isChat ? { function: writer.record({ name }) } : { name }),
  });
  const narrowing = tools && toolListOf(tools).isUnion ? `tool.type === ${writer.string('function')}` : undefined;
  const block = (entries: Record<string, string>): string => {
    const lines = Object.entries(entries).map(([key, value]) => `${writer.entry(key, value)},`);
    return `{\n${lines.join('\n').replace(/^/gm, writer.indent)}\n}`;
  };
  const limits = { mode: writer.string(mode), tools: writer.map(allowed, 'tool', item, narrowing) };
  const value = block({
    type: writer.string('allowed_tools'),
    ...(isChat ? { allowed_tools: block(limits) } : limits),
  });
  return writer.ifAny(allowed, value, writer.string('none'));
}
