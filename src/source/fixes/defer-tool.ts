// Takes a tool that comes and goes out of the cached prefix: a deferred tool is only loaded when a search finds it.
import type { Evidence } from '../../core/evidence';
import type { Fix } from '../site';
import { conditionsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callOf } from '../syntax/shapes';
import { wordsOf } from '../syntax/words';
import { addEntry, literal } from '../edit/options';
import { Plan } from '../edit/plan';
import { operand, record, styleOf } from '../edit/style';
import { attempt, Refusal } from '../edit/refusal';
import { toolListOf, toolName, valueAt } from './tools';
import { firstStep, routesFrom } from './trace/forward';

const SEARCH_TOOLS: Record<string, Record<string, string>> = {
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
  const definitions = (call && /^(push|append|extend)$/.test(call.name) ? call.args : [node])
    .flatMap((list) => (dependsOnMode ? [] : toolListOf(list).definitions))
    .filter((each) => names.includes(toolName(each) ?? '') && !valueAt(each, 'defer_loading'));
  const routes = definitions.flatMap((each) => routesFrom(firstStep(each)));
  const requests = [...new Map(routes.map(({ request }) => [request.node, request])).values()];
  // A deferred tool cannot hold a breakpoint.
  const isPossible =
    requests.every(({ api, options }) => api && SEARCH_TOOLS[api] && options.has('tools')) &&
    !definitions.some((each) => valueAt(each, 'cache_control'));
  if (!requests.length || !isPossible) return [];

  const plan = new Plan();
  for (const definition of definitions)
    addEntry(plan, definition, 'defer_loading', definition.file.python ? 'True' : 'true');
  for (const { api, options } of requests) {
    const tools = options.get('tools')!;
    if (toolListOf(tools).definitions.some((each) => /tool_search/.test(valueAt(each, 'type')?.text ?? ''))) continue;
    const style = styleOf(tools.file);
    const search = record(
      Object.fromEntries(Object.entries(SEARCH_TOOLS[api!]!).map(([key, value]) => [key, literal(value, tools)])),
      style,
    );
    const [open, close] = operand(tools) === tools.text ? ['', ''] : ['(', ')'];
    plan.wrap(tools, `[${search}, ${style.python ? '*' : '...'}${open}`, `${close}]`);
  }
  const edits = attempt(() => plan.finish());
  if (edits instanceof Refusal) return [];
  const title = `Load ${definitions.map((each) => `\`${toolName(each)}\``).join(', ')} through tool search`;
  const note =
    'A deferred tool is not part of the cached prefix, so it can be added at any time, though not taken away once it was loaded. The model has to search for it first, and its replies have to be stored whole.';
  return [{ id: 'defer-tool', title, note, edits, automatic: false }];
}
