// Sends every tool on every turn and names the allowed ones apart, where the provider enforces that.
import type { Evidence } from '../../core/evidence';
import type { Fix, Remedies } from '../site';
import type { Node } from '../syntax/node';
import { callOf, entryOf, ternaryOf, unwrap } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { addOption } from '../edit/options';
import { Plan } from '../edit/plan';
import { bodyAround } from '../edit/statements';
import { declaration, identifier, quoted, record, reindented, styleOf, type Style } from '../edit/style';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { freeName } from './reminder/content';
import { reach, type Work } from './reminder/reach';
import { access, toolListOf, valueAt } from './tools';
import { originsOf } from './trace/backward';
import { firstStep, routesFrom } from './trace/forward';
import type { Sending } from './trace/request';

const ELSEWHERE =
  'This provider cannot be told which tools are allowed without losing the cache, and sending them all would widen what the agent may do. Send the same tools on every turn, state the mode in a reminder, and refuse a forbidden call where tools are run.';

const PATTERN = {
  python: `# Send every tool, and state the mode in the user's turn, which is stored:
history.append({"role": "user", "content": f"{text}\\n\\n<system-reminder>\\nMode: {mode}\\n</system-reminder>"})

# Where tools are run:
if call.name not in allowed_tools(mode):
    return f"{call.name} is not available in {mode} mode."`,
  script: `// Send every tool, and state the mode in the user's turn, which is stored:
history.push({ role: 'user', content: \`\${text}\\n\\n<system-reminder>\\nMode: \${mode}\\n</system-reminder>\` });

// Where tools are run:
if (!allowedTools(mode).includes(call.name)) return \`\${call.name} is not available in \${mode} mode.\`;`,
};

export function allowedTools(choice: Node, evidence: Evidence | undefined): Remedies {
  // Blame also names a tool's definition and the plain list, where nothing is chosen.
  if (/^(name|member|object|list|function|class)$/.test(choice.kind)) return { fixes: [] };
  const routes = routesFrom(firstStep(choice));
  const requests = [...new Map(routes.map(({ request }) => [request.node, request])).values()];
  const style = styleOf(choice.file);
  const apis = [...requests.map(({ api }) => api), ...(requests.length ? [] : [evidence?.api])];
  // Other providers speak OpenAI's format, but need not enforce `allowed_tools`.
  const models = [
    evidence?.model,
    ...requests.map(({ options }) => options.has('model') && constantOf(options.get('model')!)),
  ];
  const isOtherHost =
    models.some((model) => model && !/^(gpt|o\d|chatgpt|codex)/.test(model)) ||
    requests.some(({ node }) => /base_?url\W+https?:\/\/(?!api\.openai|127\.|localhost)/i.test(node.file.text));
  if (isOtherHost || !apis.every((api) => api?.startsWith('openai'))) {
    return {
      fixes: [],
      advice: { reason: ELSEWHERE, code: style.python ? PATTERN.python : PATTERN.script, language: style.language },
    };
  }
  const fix = attempt(() => fixFor(choice, requests));
  if (!(fix instanceof Refusal)) return { fixes: [fix] };
  const value = toolChoice(identifier(['allowed', 'tools'], style), apis[0] === 'openai-chat', 'auto', false, style);
  const code = style.python ? `tools=all_tools,\ntool_choice=${value},` : `tools: allTools,\ntool_choice: ${value},`;
  return {
    fixes: [],
    advice: {
      reason: `${fix.message} Send every tool, and name the allowed ones in \`tool_choice\`.`,
      code,
      language: style.language,
    },
  };
}

function fixFor(choice: Node, requests: Sending[]): Fix {
  const work: Work = { plan: new Plan(), moved: new Map(), way: new Set(), clock: new Set() };
  const { plan } = work;
  if (!requests.length) refuse('Cacheblame could not follow this list to a request.');
  for (const request of requests) {
    const tools = request.options.get('tools');
    const existing = request.options.get('tool_choice');
    const mode = existing ? constantOf(unwrap(existing)) : 'auto';
    if (!tools || request.open || (mode !== 'auto' && mode !== 'required'))
      refuse('The request may choose its tools in another way.');
    const { definitions, isUnion } = toolListOf(tools);
    if (definitions.some((each) => !/function/.test(valueAt(each, 'type')?.text ?? 'function')))
      refuse('Some of the tools are built in.');

    const style = styleOf(tools.file);
    const allowed = tools.kind === 'name' ? tools.text : freeName(identifier(['allowed', 'tools'], style), [tools]);
    const all = everyTool(work, choice, tools);
    if (tools.kind !== 'name') plan.addBefore(tools, declaration(allowed, reindented(tools, ''), style));
    plan.replace(tools, tools.type === 'shorthand_property_identifier' ? `tools: ${all}` : all);
    if (existing) plan.remove(entryOf(existing.parent!)?.node ?? refuse('`tool_choice` is set elsewhere.'));
    const value = toolChoice(allowed, request.api === 'openai-chat', mode, isUnion, style);
    addOption(plan, tools, 'tool_choice', value);
  }
  return {
    id: 'allowed-tools',
    title: 'Send every tool, and limit them with allowed_tools',
    note: 'The model sees every tool, and OpenAI lets it call only the allowed ones. The code that runs tools should still refuse the others.',
    edits: plan.finish(),
    automatic: false,
  };
}

/** The code for the request's tools as they would be without the choice. */
function everyTool(work: Work, choice: Node, tools: Node): string {
  let holder = tools;
  for (let steps = 0; !holder.contains(choice); steps++) {
    const origins = originsOf(holder);
    if (origins.length > 1 && origins.some((origin) => unwrap(origin) === choice)) {
      // Early returns or branches, each with the one list or a part of it.
      const lists = origins.map(unfiltered);
      const isSame = (list: Node): boolean =>
        list.text === lists[0]!.text && list.kind !== 'list' && bodyAround(list) === bodyAround(choice);
      if (lists.every(isSame)) return reach(work, unfiltered(choice), tools);
    }
    if (origins.length > 1) refuse('The list comes from several places, and no one expression gives all the tools.');
    holder = origins[0] && steps < 5 ? origins[0] : refuse('The list is changed again after it is chosen.');
  }
  const call = callOf(choice);
  const whole = (node: Node): string => reach(work, holder, tools, new Map([[choice, reach(work, node, tools)]]));
  if (call?.name === 'filter' && call.receiver) return whole(call.receiver);
  if (choice.kind === 'comprehension') {
    const [item, loop, ...conditions] = choice.children;
    if (conditions.length !== 1) refuse('The list is chosen in several steps.');
    if (item!.text === loop!.child('left')!.text) return whole(loop!.child('right')!);
    return reach(work, holder, tools, new Map([[conditions[0]!, '\0']])).replace(/\s*\0/, '');
  }
  const branches = choice.kind === 'ternary' ? ternaryOf(choice).branches : [];
  const covers = (branch: Node, other: Node): boolean => {
    const [own, theirs] = [toolListOf(branch).definitions, toolListOf(other).definitions];
    return !/\b(filter|if)\b/.test(branch.text) && theirs.length > 0 && theirs.every((each) => own.includes(each));
  };
  const widest = branches.find((branch) => branches.every((other) => other === branch || covers(branch, other)));
  return widest ? whole(widest) : refuse('No one expression gives all the tools.');
}

/** The list that a filter picks from, or else the expression itself. */
function unfiltered(wrapped: Node): Node {
  const node = unwrap(wrapped);
  const call = callOf(node);
  if (call?.name === 'filter' && call.receiver) return call.receiver;
  const [item, loop, ...rest] = node.kind === 'comprehension' ? node.children : [];
  const onlyPicks = loop && item!.text === loop.child('left')?.text && rest.every(({ type }) => type === 'if_clause');
  return onlyPicks ? loop.child('right')! : node;
}

/** An empty list of allowed tools is spelled `none`. */
function toolChoice(allowed: string, isChat: boolean, mode: string, isUnion: boolean, style: Style): string {
  const { python, indent } = style;
  const text = (value: string): string => quoted(value, style);
  const name = access('tool', isChat ? ['function', 'name'] : ['name'], style);
  const item = record(
    { type: text('function'), ...(isChat ? { function: record({ name }, style) } : { name }) },
    style,
  );
  const narrowed = `${allowed}.flatMap((tool) => (tool.type === ${text('function')} ? [${item}] : []))`;
  const tools = python
    ? `[${item} for tool in ${allowed}]`
    : isUnion
      ? narrowed
      : `${allowed}.map((tool) => (${item}))`;
  const block = (entries: Record<string, string>): string => {
    const lines = Object.entries(entries).map(([key, value]) => `${python ? text(key) : key}: ${value},`);
    return `{\n${lines.join('\n').replace(/^/gm, indent)}\n}`;
  };
  const limits = { mode: text(mode), tools };
  const value = block({ type: text('allowed_tools'), ...(isChat ? { allowed_tools: block(limits) } : limits) });
  if (python) return `${value} if ${allowed} else ${text('none')}`;
  return `${allowed}.length\n${indent}? ${value.replaceAll('\n', `\n${indent}  `)}\n${indent}: ${text('none')}`;
}
