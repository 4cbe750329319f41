import { asString, at } from '../base/json';
import type { Content } from '../model/block';
import type { Turn } from './turn';

export interface ToolCall {
  name: string;
  /** Its result is marked as an error. OpenAI's formats have no such mark. */
  failed: boolean;
}

/**
 * The tools that each turn's reply called, each call once. Many logs lack the replies, so the next request's history
 * tells. Calls from before a log began count for its first turn.
 */
export function callsOf(turns: Turn[]): Map<Turn, ToolCall[]> {
  const calls = new Map<Turn, ToolCall[]>();
  const known = new Map<Turn, Map<string, ToolCall>>();
  for (const turn of turns.filter(({ verdict }) => verdict !== 'failed')) {
    const { parent, prompt, retoldBlocks, reset } = turn;
    const byId = (parent && known.get(parent)) ?? new Map<string, ToolCall>();
    known.set(turn, byId);
    const note = (caller: Turn, content: Content): void => {
      if (content.kind !== 'call' || (content.callId ? byId.has(content.callId) : reset)) return;
      const call = { name: calledName(content), failed: false };
      if (content.callId) byId.set(content.callId, call);
      calls.set(caller, [...(calls.get(caller) ?? []), call]);
    };
    const caller = parent ?? turn;
    for (const { content } of prompt.messages.slice(reset ? 0 : retoldBlocks)) {
      note(caller, content);
      if (content.kind !== 'result' || !isError(content)) continue;
      const isAnswered = ({ name, failed }: ToolCall): boolean => name === content.name && !failed;
      const call = content.callId ? byId.get(content.callId) : calls.get(caller)?.find(isAnswered);
      if (call) call.failed = true;
    }
    for (const { content } of turn.call.reply()) if (content.callId || !turn.continued) note(turn, content);
  }
  return calls;
}

export function isSearch(name: string): boolean {
  return /^tool_?search/i.test(name);
}

/** A call of one of OpenAI's own tools has only a type, such as `web_search_call`. */
export function calledName({ name, value }: Content): string {
  return name ?? asString(value.type)?.replace(/_call$/, '') ?? 'unnamed';
}

export function isError({ value }: Content): boolean {
  return (
    value.is_error === true ||
    at(value, 'toolResult', 'status') === 'error' ||
    Boolean(at(value.functionResponse ?? value.function_response, 'response', 'error'))
  );
}
