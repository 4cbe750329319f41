// Adds the `cache_control` without which Claude caches nothing.
import type { Evidence } from '../../core/evidence';
import { trace } from '../flow/trace';
import { lint } from '../lint/lint';
import { isConversation, isForClaude } from '../lint/rules/no-breakpoint';
import type { Fix, Remedies } from '../site';
import { loopsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callAround, callOf, unwrap } from '../syntax/shapes';
import type { Workspace } from '../semantic/workspace';
import { addEntry, addOption, literal } from '../edit/options';
import { Plan } from '../edit/plan';
import { quoted, record, styleOf, type Style } from '../edit/style';
import { markSystem } from './mark-system';
import { markersOf } from './markers';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { valueAt } from './tools';
import { ingredientsOf, sourcesOf } from './trace/backward';
import { sendingAround, type Sending } from './trace/request';
import { feeds, strikesEachTurn, warningAbout } from './unstable-prefix';

const MAX_BREAKPOINTS = 4;
const CHAIN = 'A chain may not pass a marker on to its model.';

export function addBreakpoint(node: Node, evidence: Evidence | undefined): Remedies {
  const request = sendingAround(node);
  if (!request || (!isForClaude(request) && evidence?.api !== 'anthropic' && !/claude/.test(evidence?.model ?? '')))
    return { fixes: [] };
  const fix = attempt((): Fix => {
    const plan = new Plan();
    const markers = countedMarkers(request);
    const isCovered = mark(plan, request, evidence) === 'system' || markSystemToo(plan, request, markers);
    const fault = lint(node.file.workspace).find((site) => strikesEachTurn(site) && feeds(site, request));
    const note = [
      fault && warningAbout(fault, request),
      'Claude then caches the prompt for five minutes. Writing it costs a quarter more than plain input, and reading it a tenth or less.',
      !fault && 'It raises the bill if the tools or the system prompt change on every turn.',
      !isCovered && 'The system prompt gets no marker of its own, so it is written again when early messages change.',
    ];
    const edits = plan.finish();
    return {
      id: 'add-breakpoint',
      title: 'Add cache_control',
      note: note.filter(Boolean).join(' '),
      edits,
      automatic: true,
    };
  });
  if (!(fix instanceof Refusal)) return { fixes: [fix] };
  const style = styleOf(node.file);
  if (fix.message === CHAIN) return { fixes: [], advice: chainAdvice(style) };
  const block = record(
    { type: quoted('text', style), text: 'text', cache_control: record({ type: quoted('ephemeral', style) }, style) },
    style,
  );
  const reason = `${fix.message} Mark the last block that the next request repeats, and keep to four markers.`;
  return { fixes: [], advice: { reason, code: block, language: style.language } };
}

/** For traffic without a marker whose request is not found in the source, as that of a LangChain chain is not. */
export function markerAdvice(workspace: Workspace, { cause, api }: Evidence): Remedies['advice'] {
  if (cause !== 'no-breakpoint' || api !== 'anthropic') return undefined;
  const file = workspace.filesWith('ChatAnthropic').find(({ grammar, isTest }) => grammar && !isTest);
  return file && chainAdvice(styleOf(file));
}

function chainAdvice(style: Style): Remedies['advice'] {
  const marker = record({ type: quoted('ephemeral', style) }, style);
  const code = style.python
    ? `chain = prompt | model.bind(cache_control=${marker})`
    : `const chain = prompt.pipe(model.withConfig({ cache_control: ${marker} }))${style.end}`;
  const reason = `${CHAIN} Bind it to the ChatAnthropic model where the chain is made, after any tools.`;
  return { reason, code, language: style.language };
}

/** With a marker of its own, the system prompt is still read when the history is trimmed or a new conversation starts. */
function markSystemToo(plan: Plan, request: Sending, markers: Node[]): boolean {
  const system = request.options.get('system');
  if (!system) return true;
  const ingredients = ingredientsOf(system);
  if (markers.some((marker) => ingredients.includes(marker.parent!))) return true;
  const hasRoom = request.api === 'anthropic' && markers.length + 2 <= MAX_BREAKPOINTS;
  return hasRoom && !(attempt(() => markSystem(plan, request)) instanceof Refusal);
}

/** A fifth breakpoint is refused by the API, so every marker has to be counted with certainty. */
function countedMarkers(request: Sending): Node[] {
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
  return markers;
}

function mark(plan: Plan, request: Sending, evidence: Evidence | undefined): 'system' | 'request' {
  const { node, messages, options } = request;
  const style = styleOf(messages.file);
  const call = callOf(node)!;
  const marker = record({ type: literal('ephemeral', messages) }, style);
  const isBedrock =
    /Bedrock/.test(node.file.text) ||
    (call.receiver && trace(call.receiver, 60).some((step) => /Bedrock/.test(step.node.text)));
  // The marker on a request goes on its last block. That only pays where the next request repeats that block.
  const continues = isConversation(request, trace(messages)) || evidence?.layer === 'messages';
  if (request.api === 'anthropic' && !continues) {
    markSystem(plan, request);
    return 'system';
  }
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
    if (!sourcesOf(call.receiver!).every(isModel)) refuse(CHAIN);
    const settings = call.args[1];
    if (style.python || settings?.kind === 'object')
      addEntry(plan, style.python ? node.child('arguments')! : settings!, 'cache_control', marker);
    else if (settings) refuse('The options of the call are made elsewhere.');
    else plan.append(node.child('arguments')!, record({ cache_control: marker }, style));
  } else if ((!request.api && !options.has('max_tokens')) || node.symbols.callees(node).length) {
    const isChain = /^a?(invoke|stream)$/.test(call.name) && node.file.text.includes('langchain');
    refuse(isChain ? CHAIN : 'The request goes through a wrapper.');
  } else if (style.python && request.api && !options.has('extra_body') && pinsEarlySdk(node)) {
    addOption(plan, messages, 'extra_body', record({ cache_control: marker }, style));
  } else addOption(plan, messages, 'cache_control', marker);
  return 'request';
}

/** Early versions of the Python SDK reject the argument, but pass it on from `extra_body`. */
function pinsEarlySdk({ file }: Node): boolean {
  return file.workspace
    .files()
    .some(({ path, text }) => /\.(txt|toml)$/.test(path) && /\banthropic\S*\s*(==|~=|<=?|= *"[\^~]?)\s*0\./.test(text));
}
