// The requests that need a marker, and how each one spells it.
import { commonPart } from '../../../core/findings/repeated-parts';
import type { Evidence, RepeatedPart } from '../../../core/model/evidence';
import type { ModelRequest } from '../../frameworks/framework';
import { isMentioned } from '../../frameworks/imports';
import { isConversation } from '../../prompt/conversation';
import { needsMarker } from '../../prompt/endpoint';
import { writerOf } from '../../syntax/languages';
import { callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { sendersAt } from '../senders';

/** `chat` is OpenAI's format, sent to a gateway. `unknown` is a framework whose markers are not known here. */
export type MarkerStyle = 'anthropic' | 'chat' | 'litellm' | 'converse' | 'ai-sdk' | 'langchain' | 'unknown';

export interface Target {
  request: ModelRequest;
  style: MarkerStyle;
  /** The marker belongs at the end of this. */
  repeated: RepeatedPart;
  evidence: Evidence | undefined;
}

export function targetsOf(blamed: Node, evidence: Evidence | undefined): Target[] {
  const partsByRequest = new Map<ModelRequest, RepeatedPart[]>();
  for (const repeat of evidence?.repeats ?? [undefined]) {
    for (const request of sendersAt(repeat?.stack ?? [], blamed, evidence)) {
      const part = repeat?.part ?? (isConversation(request) ? 'all' : 'system');
      partsByRequest.set(request, [...(partsByRequest.get(request) ?? []), part]);
    }
  }
  const takesMarkers = (request: ModelRequest): boolean =>
    needsMarker(request, evidence) || evidence?.api === 'anthropic' || request.api === 'converse';
  return [...partsByRequest]
    .filter(([request]) => takesMarkers(request))
    .map(([request, parts]) => ({
      request,
      style: styleOf(request, evidence),
      repeated: commonPart(parts),
      evidence,
    }));
}

function styleOf({ api, node, marking, isGuessed }: ModelRequest, evidence: Evidence | undefined): MarkerStyle {
  const name = callOf(node)?.name ?? 'pipe';
  if (/^a?completion$/.test(name) && isMentioned(node, 'litellm')) return 'litellm';
  if (!api && marking?.kind === 'option') return 'ai-sdk';
  if (!api && isMentioned(node, 'langchain', 'langchain_core', 'langchain_anthropic', 'langgraph')) return 'langchain';
  // The program's own client is taken to pass its arguments on as they are.
  const format = api ?? (isGuessed ? evidence?.api : undefined);
  if (format === 'openai-chat') return 'chat';
  return format === 'anthropic' || format === 'converse' ? format : 'unknown';
}

/** The value of a `cache_control`, as it is written beside some code. */
export function markerNear(node: Node): string {
  const writer = writerOf(node.file);
  return writer.record({ type: writer.constant('ephemeral', node) });
}
