// What Bedrock's Converse API refuses.
import { at, type Json, type JsonObject } from '../../../core/base/json';
import { objectsIn, refusal, type CheckedRequest, type ProviderRefusal } from './refusal';

export function* converseRefusals({ request, rules }: CheckedRequest): Generator<ProviderRefusal> {
  const messages = objectsIn(request.messages);
  if (messages[0]?.role === 'assistant') yield refusal('A conversation must start with a user message.');
  let open: Json[] = [];
  for (const [i, message] of messages.entries()) {
    const place = `messages.${i}`;
    const blocks = objectsIn(message.content);
    if (message.role === 'system' && !rules.takesSystemMessages) yield refusal("role 'system' is not supported", place);
    if (blocks.some(({ text }) => text === '')) yield refusal('The text field is blank.', place);
    // A server tool's result stands in the reply that called it.
    open.push(...idsIn(blocks, 'toolUse'));
    const answered = idsIn(blocks, 'toolResult');
    if (answered.some((id) => !open.includes(id))) yield refusal('A toolResult block answers no toolUse block.', place);
    open = open.filter((id) => !answered.includes(id));
    const isLastOfTurn = messages[i + 1]?.role !== message.role;
    if (open.length && message.role !== 'assistant' && isLastOfTurn) {
      yield refusal('Expected toolResult blocks for the toolUse blocks before them.', place);
      open = [];
    }
  }
  const lists = [at(request, 'toolConfig', 'tools'), request.system, ...messages.map(({ content }) => content)];
  const most = rules.mostBreakpoints ?? Infinity;
  if (lists.flatMap(objectsIn).filter(({ cachePoint }) => cachePoint).length > most) {
    yield refusal(`A maximum of ${most} cachePoint blocks may be provided.`);
  }
}

function idsIn(blocks: JsonObject[], field: string): Json[] {
  return blocks.map((block) => at(block, field, 'toolUseId')).filter((id) => id !== undefined);
}
