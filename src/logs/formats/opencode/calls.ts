// Turns the messages of one OpenCode session into calls.
import { asObject, asString, asText, at, type Json, type JsonObject } from '../../../core/base/json';
import type { RecordedMessage, RecordedMessages } from '../../../core/model/client-record';
import type { Exchange, Source } from '../../../core/model/exchange';
import { amountOf, costOf, elapsed, UNANSWERED } from '../../decoding/fields';
import { usageOf } from '../../decoding/usage';
import { billedCall } from '../../rebuild/billed-call';
import { appendAll, toolCall, toolResult } from '../../rebuild/recorded';
import { timeOf } from '../../times/time';

export interface OpenCodeMessage {
  source: Source;
  /** Empty where only its parts are known, as in the events of `opencode run`. */
  info: JsonObject;
  /** By their ids. */
  parts: Map<Json | undefined, JsonObject>;
  /** Epoch milliseconds. */
  created?: number;
}

export interface OpenCodeSession {
  id: string;
  title?: string;
  messages: Map<Json | undefined, OpenCodeMessage>;
}

export function callsOf(session: OpenCodeSession, emptyRecord: RecordedMessages | undefined): Exchange[] {
  const messages = [...session.messages.values()].sort((a, b) => (a.created ?? 0) - (b.created ?? 0));
  const prunings = messages.flatMap(pruningsOf);
  const opening = messages.map(typedIn).find(Boolean) ?? session.title;
  const calls: Exchange[] = [];
  let previous: Exchange | undefined;
  let isCompacted = false;
  // The text is in the parts, and a log may hold the messages alone.
  let recorded = messages.some(({ parts }) => parts.size > 0) ? emptyRecord : undefined;
  for (const message of messages) {
    const { info, source, created } = message;
    const isSummary = info.summary === true || info.type === 'compaction';
    isCompacted ||= isSummary;
    const steps = stepsOf(message);
    const partsByStep = recorded ? partsOfSteps(message, steps.length) : [];
    if (recorded && steps.length === 0) recorded = appendAll(recorded, recordedIn(info, partsByStep[0] ?? []));
    for (const [index, step] of steps.entries()) {
      const said = recordedIn(info, partsByStep[index] ?? []);
      const record = recorded && { messages: recorded, reply: said[0]?.content };
      const response = responseOf(step);
      // A summary takes the place of all before it.
      if (recorded) recorded = appendAll(isSummary && !response?.error ? recorded.take(0) : recorded, said);
      if (!response) continue;
      const model = info.modelID ?? at(info, 'model', 'id');
      const provider = info.providerID ?? at(info, 'model', 'providerID');
      const since = previous?.time ?? Infinity;
      const isPruned = prunings.some((time) => time > since && time <= (created ?? 0));
      const call: Exchange = {
        source,
        // A fork copies its original's messages under new ids, with their times and counts.
        id: `opencode ${created ?? asText(step.id)} ${index} ${asText(response.usage)}`,
        time: created,
        durationMs: steps.length === 1 ? elapsed(created, timeOf(at(info, 'time', 'completed'))) : undefined,
        ...billedCall({ userAgent: 'opencode/', session: session.id, provider, model }),
        follows: previous?.id,
        opening: previous ? undefined : opening,
        compacted: isCompacted || isPruned || undefined,
        record,
        response,
        costUsd: costOf(step.cost),
      };
      calls.push(call);
      if (response.error) continue;
      previous = call;
      isCompacted = isSummary;
    }
  }
  return calls;
}

/** Older versions made one message of all the calls of a tool loop, and kept only the last one's counts in it. */
function stepsOf({ info, parts }: OpenCodeMessage): JsonObject[] {
  const finishes = [...parts.values()].filter(({ type }) => type === 'step-finish');
  return finishes.length > 1 || !info.tokens ? finishes : [info];
}

/** A message's parts, cut after each step but the last. */
function partsOfSteps({ parts }: OpenCodeMessage, steps: number): JsonObject[][] {
  const groups: JsonObject[][] = [[]];
  for (const part of parts.values()) {
    groups.at(-1)?.push(part);
    if (part.type === 'step-finish' && groups.length < steps) groups.push([]);
  }
  return groups;
}

/** A reply's parts hold the results of its tool calls. */
function recordedIn(info: JsonObject, parts: JsonObject[]): RecordedMessage[] {
  if ((info.role ?? info.type) === 'user') {
    const texts = parts.length > 0 ? parts.filter(({ type }) => type === 'text') : [info];
    return texts.map(({ text, synthetic }) => ({ role: synthetic ? 'system' : 'user', content: text }));
  }
  const content: Json[] = [];
  const results: RecordedMessage[] = [];
  for (const { type, text, callID, tool, state } of parts) {
    if (type === 'text') content.push({ type, text });
    else if (type === 'reasoning') content.push({ type: 'thinking', thinking: text });
    else if (type === 'tool') {
      const { input, output, error } = asObject(state);
      content.push(toolCall(callID, tool, input));
      results.push(toolResult(callID, output ?? error, error !== undefined));
    }
  }
  return [{ role: 'assistant', content }, ...results];
}

/** Nothing for a call that is still running. */
function responseOf({ tokens, error }: JsonObject): JsonObject | undefined {
  const { input, output, reasoning, cache, total } = asObject(tokens);
  const { read, write: written } = asObject(cache);
  if (input || read || written) {
    // Newer versions take the reasoning out of the output, which the total shows.
    const sum = (counts: (Json | undefined)[]): number =>
      counts.reduce<number>((all, one) => all + (amountOf(one) ?? 0), 0);
    const isApart = amountOf(total) !== sum([input, read, written, output]);
    return { usage: usageOf({ input, read, written, output: sum(isApart ? [output, reasoning] : [output]) }, true) };
  }
  if (!error) return undefined;
  const message = asString(at(error, 'data', 'message') ?? at(error, 'message'));
  return at(error, 'name') === 'MessageAbortedError' || !message ? UNANSWERED : { error: { message } };
}

function typedIn({ info, parts }: OpenCodeMessage): string | undefined {
  if ((info.role ?? info.type) !== 'user') return undefined;
  const typed = [...parts.values()].find(({ type, synthetic }) => type === 'text' && !synthetic);
  return asString(typed?.text ?? info.text);
}

/** When OpenCode cleared the output of each old tool call. */
function pruningsOf({ parts }: OpenCodeMessage): number[] {
  const times = [...parts.values()].map((part) => timeOf(at(part, 'state', 'time', 'compacted')));
  return times.filter((time) => time !== undefined);
}
