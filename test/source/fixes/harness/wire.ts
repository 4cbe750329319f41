// Reads a request of any of the three APIs as one flat shape, and says what a provider would refuse in it.

const isSystem = (item) => item.role === 'system' || item.role === 'developer';
const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .map((block) => block.text)
    .join('\n');

export function conversation(body, items) {
  const leading = items.slice(
    0,
    items.findIndex((item) => !isSystem(item)),
  );
  const system = [body.system, body.instructions, ...leading.map((item) => item.content)]
    .flatMap((content) => blocks(content).map((block) => block.text))
    .join('\n');
  const tools = (body.tools ?? []).map((tool) => tool.function ?? tool);
  return { system, tools, parts: items.slice(leading.length).flatMap(partsOf) };
}

function partsOf(item) {
  if (item.type === 'function_call') return [{ role: 'assistant', call: item.call_id }];
  if (item.type === 'function_call_output')
    return [{ role: 'user', result: item.call_id, output: textOf(item.output) }];
  if (item.role === 'tool') return [{ role: 'user', result: item.tool_call_id, output: textOf(item.content) }];
  const role = isSystem(item) ? 'user' : (item.role ?? 'assistant');
  return [
    ...blocks(item.content).map((block) => {
      if (block.type === 'tool_use') return { role, call: block.id };
      if (block.type === 'tool_result') return { role, result: block.tool_use_id, output: textOf(block.content) };
      return { role, text: block.text ?? JSON.stringify(block) };
    }),
    ...(item.tool_calls ?? []).map((call) => ({ role, call: call.id })),
  ];
}

export function faults({ api, body, items, parts }) {
  const found = [];
  const open = new Set();
  for (const part of parts) {
    if (part.call) open.add(part.call);
    else if (part.result && !open.delete(part.result)) found.push(`result ${part.result} answers no call`);
    else if (part.role === 'user' && !part.result && open.size) found.push('text comes before a tool result');
    if (part.role === 'user' && part.text === '') found.push('empty text');
  }
  if (open.size) found.push('a call has no result');
  if (parts[0]?.role !== 'user' || parts.at(-1).role !== 'user') found.push('the user must speak first and last');
  const isLate = (item, index) => index > 0 && isSystem(item) && !isSystem(items[index - 1]);
  const isTaken = (index) =>
    body.model === 'claude-opus-4-8' && items[index - 1].role === 'user' && items[index + 1]?.role !== 'user';
  if (items.some((item, index) => isLate(item, index) && !isTaken(index))) found.push('late system message');
  if (JSON.stringify(body).split('"cache_control"').length > 5) found.push('more than four breakpoints');
  const types = items.filter((item) => item.role === 'user').flatMap((item) => [item.content].flat());
  const wrongType = api === 'responses' ? 'text' : 'input_text';
  if (types.some((block) => block.type === wrongType)) found.push(`a "${wrongType}" block`);
  return found;
}
