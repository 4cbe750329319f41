// Takes a tool that comes and goes out of the cached prefix: a deferred tool is only loaded when a search finds it.
//
//   before: tools: [read, late]
//   after:  tools: [toolSearch, ...[read, { ...late, defer_loading: true }]]
import type { Api, Evidence } from '../../core/model/evidence';
import { addEntry } from '../edit/options';
import { EditPlan } from '../edit/plan';
import { attempt, Refusal } from '../edit/refusal';
import { rulesOf } from '../prompt/endpoint';
import type { Fix } from '../site';
import { parenthesesFor, wrapping } from '../syntax/change';
import { conditionsAround } from '../syntax/control';
import { writerOf } from '../syntax/languages';
import { callOf, valueAt } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { requestsWithTool, toolListOf, toolName } from './tools';

const SEARCH_TOOLS: Partial<Record<Api, Record<string, string>>> = {
  anthropic: { type: 'tool_search_tool_regex_20251119', name: 'tool_search_tool_regex' },
  'openai-responses': { type: 'tool_search' },
};

/** `node` is a tool's definition, or the code that adds or chooses tools. */
export function deferTools(node: Node, evidence: Evidence | undefined): Fix[] {
  const names = evidence?.tools ?? [];
  // A tool that was loaded has to stay in the list, so this is no way to switch modes.
  const dependsOnMode = [node, ...conditionsAround(node)].some((each) =>
    each.all('name').some((name) => /\b(mode|phase|plan\w*)\b/.test(wordsOf(name))),
  );
  const call = callOf(node);
  const added = call && /^(push|append|extend)$/.test(call.name) ? call.args : [node];
  const definitions = (dependsOnMode ? [] : added)
    .flatMap((list) => toolListOf(list).definitions)
    .filter((each) => names.includes(toolName(each) ?? '') && !valueAt(each, 'defer_loading'));
  const requests = [...new Set(definitions.flatMap(requestsWithTool))];
  // A deferred tool cannot hold a breakpoint.
  if (!requests.length || definitions.some((each) => valueAt(each, 'cache_control'))) return [];

  const plan = new EditPlan();
  for (const definition of definitions) addEntry(plan, definition, 'defer_loading', writerOf(definition.file).true);
  for (const request of requests) {
    const tools = request.options.get('tools');
    const fields = request.api && SEARCH_TOOLS[request.api];
    const { provider, defersTools } = rulesOf(request, evidence);
    if (!tools || !fields || (provider && !defersTools)) return [];
    if (toolListOf(tools).definitions.some((each) => /tool_search/.test(valueAt(each, 'type')?.text ?? ''))) continue;
    const writer = writerOf(tools.file);
    const search = writer.record(
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, writer.constant(value, tools)])),
    );
    const [open, close] = parenthesesFor(tools);
    plan.add(...wrapping(tools, `[${search}, ${writer.spread(open)}`, `${close}]`));
  }
  const edits = attempt(() => plan.finish());
  if (edits instanceof Refusal) return [];
  const title = `Load ${definitions.map((each) => `\`${toolName(each)}\``).join(', ')} through tool search`;
  const note =
    'A deferred tool is not part of the cached prefix, so it can be added at any time, though not taken away once it was loaded. The model has to search for it first, and its replies have to be stored whole.';
  return [{ id: 'defer-tool', title, note, edits }];
}
