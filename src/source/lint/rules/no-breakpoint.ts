import type { SourceFile } from '../../syntax/file';
import { trace, type Step } from '../../flow/trace';
import { memo, once } from '../../memo';
import { itemsOf } from '../../prompt/messages';
import type { Request } from '../../prompt/requests';
import type { Site } from '../../site';
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { callOf } from '../../syntax/shapes';

const MARKER = /cache_?control|cachePoint|prompt_?caching/i;

/** A conversation with Claude, which caches nothing unless it is asked to, and no marker in any code that feeds it. */
export function noBreakpoint(request: Request, flow: Step[]): Site[] {
  if (request.open || hasMarker(request.node.file) || !isForClaude(request) || !isConversation(request, flow))
    return [];
  // A chain's template or model can hold the marker too.
  const chain = request.api ? undefined : callOf(request.node)!.receiver;
  const inputs = [...request.options.values(), ...(chain ? [chain] : [])].flatMap((value) => trace(value, 500));
  const files = new Set(inputs.map(({ node }) => node.file));
  if ([...files].some(hasMarker) || callsMarker(request.node.closest('function') ?? request.node.file.root)) return [];
  const message =
    'This conversation has no `cache_control`, so Claude caches none of it and every turn pays for the whole history. Add a marker.';
  return [{ ...request.node.span, cause: 'no-breakpoint', severity: 'info', message, related: [] }];
}

/** A helper may set a marker in place, on a list that it is handed. */
const callsMarker = memo(
  (scope: Node): boolean =>
    scope.all('call').some((call) => call.symbols.callees(call).some(({ file }) => hasMarker(file))),
  false,
);

/** A comment that speaks of a marker is not one. */
const hasMarker = once((file: SourceFile): boolean => {
  if (!MARKER.test(file.text)) return false;
  const matches = [...file.text.matchAll(new RegExp(MARKER, 'gi'))];
  return matches.some(({ index }) => !file.tree.comments.some(({ start, end }) => start <= index && index < end));
});

export function isForClaude({ api, node, options }: Request): boolean {
  if (api) return api === 'anthropic';
  const call = callOf(node)!;
  const model = /^(generate|stream)(Text|Object)$/.test(call.name) ? options.get('model') : call.receiver;
  return (
    model !== undefined &&
    trace(model, 40).some((step) => /^(anthropic|createAnthropic|(new )?ChatAnthropic)\(/.test(step.node.text))
  );
}

/** Its messages come from a list that grows, or from elsewhere. */
export function isConversation({ messages }: Request, flow: Step[]): boolean {
  if (!messages || itemsOf(messages).every(({ many }) => !many)) return false;
  const grows = ({ write }: Step): boolean =>
    write?.kind === 'insert' &&
    (loopsAround(write.node).length > 0 ||
      write.node.closest('function') !== write.target.symbols.definitions(write.target)[0]?.node.closest('function') ||
      /assistant|extend|\.\.\./.test(write.node.text));
  const lists = flow.filter(({ node, rendered }) => !rendered && node.kind === 'list' && node.children.length > 0);
  return flow.some(grows) || !lists.length || lists.some(({ node }) => itemsOf(node).some(({ many }) => many));
}
