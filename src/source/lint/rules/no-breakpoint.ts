import { once } from '../../../core/base/memoise';
import type { FlowStep } from '../../flow/step';
import { trace } from '../../flow/trace';
import { aliasesOf, sourcesOf } from '../../flow/values';
import type { ModelRequest } from '../../frameworks/framework';
import { memo } from '../../memo';
import { isConversation, showsConversation } from '../../prompt/conversation';
import { needsMarker } from '../../prompt/endpoint';
import { helpersIn } from '../../prompt/moved-text';
import { calleesOf, callsOwnCode } from '../../semantic/call-graph';
import { workspaceOf } from '../../semantic/workspace';
import type { Site } from '../../site';
import { callOf, nameOf } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';
import type { Node, SourceFile } from '../../syntax/tree';
import { unproven } from '../report';

const CLAUDE = /claude|anthropic/i;
const MAX_WRAPPERS = 3;
const MARKER = /cache_?control|cachePoint|prompt_?caching|create_?deep_?agent/i;
const MAX_STEPS_TO_MARKER = 500;

/** A conversation with Claude, which caches nothing unless it is asked to, and no marker in any code that feeds it. */
export function noBreakpoint(request: ModelRequest, flow: FlowStep[]): Site[] {
  const isOwnWrapper = request.isGuessed && callsOwnCode(request.node);
  const canTakeMarker = request.messages !== undefined || request.marking !== undefined;
  if (request.hasUnseenOptions || isOwnWrapper || !canTakeMarker || hasMarker(request.node.file)) return [];
  if (!needsMarker(request) || !isConversation(request, flow)) return [];
  // A chain's template or model can hold the marker too.
  const inputs = [...request.options.values(), ...request.endpoint].flatMap((value) =>
    trace(value, MAX_STEPS_TO_MARKER),
  );
  const files = new Set(inputs.map(({ node }) => node.file));
  if ([...files].some(hasMarker) || callsMarker(request.node.closest('function') ?? request.node.file.root)) return [];
  if (helpersIn(request).length && workspaceOf(request.node.file).helperFiles().some(hasMarker)) return [];
  const message =
    'This conversation has no `cache_control`, so Claude caches none of it and every turn pays for the whole history. Add a marker.';
  const isGuess = !isSurelyClaude(request);
  const report = { cause: 'no-breakpoint', severity: isGuess ? 'hint' : 'info', message } as const;
  const graded = showsConversation(request, flow) ? report : unproven(report);
  return [{ ...request.node.span, ...graded, related: [], isGuess }];
}

/** Anthropic's own API, or a model that is Claude on every way to it. A default or one case of a factory is not enough. */
function isSurelyClaude({ node, api, endpoint, isGuessed }: ModelRequest): boolean {
  if (api === 'anthropic') return true;
  if (isGuessed && !/^a?(invoke|stream)$/.test(nameOf(node))) return false;
  return endpoint.some((value) => isClaude(value, 0));
}

function isClaude(model: Node, depth: number): boolean {
  if (depth > MAX_WRAPPERS || aliasesOf(model).some(({ write }) => write?.kind === 'parameter' && write.value))
    return false;
  return sourcesOf(model).every((source) => {
    const call = callOf(source);
    if (CLAUDE.test(call?.name ?? constantOf(source) ?? '')) return true;
    // `model.bindTools(tools)`, `prompt | model` and `wrap(model)` stand for the model in them.
    const piped = source.operator === '|' ? source.children : [];
    const inner = call ? [call.receiver, call.args[0]] : piped;
    return inner.some((each) => each && isClaude(each, depth + 1));
  });
}

/** Whether code calls into a file with a marker. Such a helper may set it in place, on a list that it is handed. */
const callsMarker = memo(
  (scope: Node): boolean => scope.all('call').some((call) => calleesOf(call).some(({ file }) => hasMarker(file))),
  false,
);

/** Whether a file names a marker outside its comments. */
const hasMarker = once((file: SourceFile): boolean => {
  if (!MARKER.test(file.text)) return false;
  const matches = [...file.text.matchAll(new RegExp(MARKER, 'gi'))];
  return matches.some(({ index }) => !file.tree.comments.some(({ start, end }) => start <= index && index < end));
});
