// Adds the `cache_control` without which Claude caches nothing.
import type { Evidence } from '../../core/evidence';
import { trace } from '../flow/trace';
import { isConversation, isForClaude } from '../rules/no-breakpoint';
import type { Remedies } from '../site';
import { loopsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callAround, callOf, unwrap } from '../syntax/shapes';
import { addEntry, addOption, literal } from './edit/options';
import { Plan } from './edit/plan';
import { quoted, record, styleOf } from './edit/style';
import { markersOf } from './markers';
import { attempt, Refusal, refuse } from './refusal';
import { shapeOf } from './reminder/content';
import { valueAt } from './tools';
import { ingredientsOf, sourcesOf } from './trace/backward';
import { sendingAround, type Sending } from './trace/request';

const MAX_BREAKPOINTS = 4;

export function addBreakpoint(node: Node, evidence: Evidence | undefined): Remedies {
  const request = sendingAround(node);
  if (!request || (!isForClaude(request) && evidence?.api !== 'anthropic' && !/claude/.test(evidence?.model ?? '')))
    return { fixes: [] };
  const edits = attempt(() => {
    const plan = new Plan();
    checkRoom(request);
    mark(plan, request, evidence);
    return plan.finish();
  });
  const style = styleOf(node.file);
  if (edits instanceof Refusal) {
    const block = record(
      { type: quoted('text', style), text: 'text', cache_control: record({ type: quoted('ephemeral', style) }, style) },
      style,
    );
    const reason = `${edits.message} Mark the last block that the next request repeats, and keep to four markers.`;
    return { fixes: [], advice: { reason, code: block, language: style.language } };
  }
  const note =
    'Claude then caches the prompt for five minutes. Writing it costs a quarter more than plain input, and reading it a tenth or less.';
  return { fixes: [{ id: 'add-breakpoint', title: 'Add cache_control', note, edits, automatic: true }] };
}

/** A fifth breakpoint is refused by the API, so every marker has to be counted with certainty. */
function checkRoom(request: Sending): void {
  if (request.open) refuse('Some options of the request come from elsewhere, and may hold markers.');
  const head = ['system', 'tools'].flatMap((key) =>
    request.options.has(key) ? ingredientsOf(request.options.get(key)!) : [],
  );
  const markers = markersOf(request);
  if (
    request.options.has('cache_control') ||
    markers.some((marker) => request.options.get('providerOptions')?.contains(marker))
  ) {
    refuse('The request already asks for caching.');
  }
  const isSingle = (marker: Node): boolean => {
    const fn = marker.closest('function');
    const repeats = marker.closest('comprehension') ?? loopsAround(marker).find((loop) => !loop.contains(request.node));
    const isShared =
      fn && !fn.contains(request.node) && (callAround(fn) !== undefined || fn.symbols.callSites(fn).length !== 1);
    return head.includes(marker.parent!) && !repeats && !isShared;
  };
  if (!markers.every(isSingle)) refuse('Other code sets markers here, and there is no telling how many.');
  if (markers.length >= MAX_BREAKPOINTS) refuse('The request has four breakpoints, and a fifth is an error.');
}

function mark(plan: Plan, request: Sending, evidence: Evidence | undefined): void {
  const { node, messages, options } = request;
  const style = styleOf(messages.file);
  const call = callOf(node)!;
  const marker = record({ type: literal('ephemeral', messages) }, style);
  const isBedrock =
    /Bedrock/.test(node.file.text) ||
    (call.receiver && trace(call.receiver, 60).some((step) => /Bedrock/.test(step.node.text)));
  // The marker on a request goes on its last block. That only pays where the next request repeats that block.
  const continues = isConversation(request, trace(messages)) || evidence?.layer === 'messages';
  if (request.api === 'anthropic' && !continues) return markSystem(plan, options.get('system'));
  if (isBedrock) refuse('Bedrock does not take a marker on the whole request.');
  if (request.api && request.api !== 'anthropic')
    refuse('How a marker is passed in this format depends on the gateway.');

  if (/^(generate|stream)(Text|Object)$/.test(call.name)) {
    const provider = options.has('providerOptions') ? unwrap(options.get('providerOptions')!) : undefined;
    const own = provider && valueAt(provider, 'anthropic');
    if (
      [provider, own].some(
        (each) => each && (each.kind !== 'object' || each.children.some(({ kind }) => kind === 'spread')),
      )
    ) {
      refuse('`providerOptions` is made elsewhere.');
    }
    if (own) addEntry(plan, own, 'cacheControl', marker);
    else if (provider) addEntry(plan, provider, 'anthropic', record({ cacheControl: marker }, style));
    else
      addOption(
        plan,
        messages,
        'providerOptions',
        record({ anthropic: record({ cacheControl: marker }, style) }, style),
      );
  } else if (call.args[0] === messages && isForClaude(request)) {
    const isModel = ({ text }: Node): boolean =>
      /^(new )?ChatAnthropic\(|\.bind_?tools\(/i.test(text) && !/\.pipe\(|\|/.test(text);
    if (!sourcesOf(call.receiver!).every(isModel))
      refuse('The call goes to a chain, which may not pass the marker on.');
    const settings = call.args[1];
    if (style.python || settings?.kind === 'object')
      addEntry(plan, style.python ? node.child('arguments')! : settings!, 'cache_control', marker);
    else if (settings) refuse('The options of the call are made elsewhere.');
    else plan.append(node.child('arguments')!, record({ cache_control: marker }, style));
  } else if ((!request.api && !options.has('max_tokens')) || node.symbols.callees(node).length) {
    refuse('The request goes through a wrapper.');
  } else if (style.python && request.api && !options.has('extra_body') && pinsEarlySdk(node)) {
    addOption(plan, messages, 'extra_body', record({ cache_control: marker }, style));
  } else addOption(plan, messages, 'cache_control', marker);
}

function markSystem(plan: Plan, system: Node | undefined): void {
  if (!system) refuse('The request has no system prompt that the next one would repeat.');
  const style = styleOf(system.file);
  const marker = record({ type: literal('ephemeral', system) }, style);
  const last = system.kind === 'list' ? system.children.at(-1) : undefined;
  if (last?.kind === 'object' && !valueAt(last, 'cache_control')) return addEntry(plan, last, 'cache_control', marker);
  if (shapeOf(system) !== 'text') refuse('The system prompt may be a string or a list of blocks.');
  const [before, after] = record({ type: literal('text', system), text: '\0', cache_control: marker }, style).split(
    '\0',
  );
  plan.wrap(system, `[${before}`, `${after}]`);
}

/** Early versions of the Python SDK reject the argument, but pass it on from `extra_body`. */
function pinsEarlySdk({ file }: Node): boolean {
  return file.workspace
    .files()
    .some(({ path, text }) => /\.(txt|toml)$/.test(path) && /\banthropic\S*\s*(==|~=|<=?|= *"[\^~]?)\s*0\./.test(text));
}
