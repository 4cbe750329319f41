// What the Messages API refuses.
import { asArray, asObject, asString, at, type JsonObject } from '../../../core/base/json';
import { parseClaude } from '../../../core/providers/anthropic';
import {
  blocksIn,
  names,
  objectsIn,
  refusal,
  unknownFields,
  type CheckedRequest,
  type ProviderRefusal,
} from './refusal';

const FIELDS = names(`model max_tokens messages system tools tool_choice stream temperature top_p top_k stop_sequences
  metadata thinking cache_control service_tier output_config diagnostics container inference_geo speed user_profile_id
  workspace_id anthropic_version anthropic_beta`);
const BETA_FIELDS = names(`billing_policy compaction context_management fallback_credit_token fallbacks mcp_servers
  output_format resumption server_timeout_minutes thread`);
const MESSAGE_FIELDS = names('role content');
const BETA_MESSAGE_FIELDS = names('clear_at output_config');
const BLOCK_FIELDS = new Map([
  ['text', names('type text citations cache_control')],
  ['tool_result', names('type tool_use_id content is_error status toolset_name cache_control')],
]);
/** A tool result that holds one of these can hold nothing else. */
const UNMIXED = ['search_result', 'tool_reference', 'browser_state'];
const UNMARKABLE = ['thinking', 'redacted_thinking'];
const FIRST_WITHOUT_PREFILL = 4.6;

/** The API joins neighbouring messages of one role. */
interface RoleRun {
  role: string;
  blocks: JsonObject[];
  place: string;
}

export function* claudeRefusals(checked: CheckedRequest): Generator<ProviderRefusal> {
  const turns = turnsOf(checked.request);
  if (checked.isForMaker) {
    yield* fields(checked, turns);
    yield* contents(checked, turns);
    yield* roles(checked, turns);
    yield* markers(checked, turns);
  }
  // A thread's request holds only what is new.
  if (at(checked.request, 'thread', 'type') !== 'continue') yield* toolResults(turns);
}

function turnsOf(request: JsonObject): RoleRun[] {
  const turns: RoleRun[] = [];
  for (const [i, { role, content }] of objectsIn(request.messages).entries()) {
    const last = turns.at(-1);
    if (last && last.role === role) last.blocks.push(...blocksIn(content));
    else turns.push({ role: asString(role) ?? '', blocks: blocksIn(content), place: `messages.${i}` });
  }
  return turns;
}

function* fields({ request, hasBeta, hasRecording }: CheckedRequest, turns: RoleRun[]): Generator<ProviderRefusal> {
  // A newer beta may bring any field.
  if (hasBeta && !hasRecording) return;
  const extra = (object: JsonObject, known: string[], place?: string): ProviderRefusal[] =>
    unknownFields(object, known).map((field) => refusal(`${field}: Extra inputs are not permitted`, place));
  yield* extra(request, hasBeta ? [...FIELDS, ...BETA_FIELDS] : FIELDS);
  for (const [i, message] of objectsIn(request.messages).entries()) {
    yield* extra(message, hasBeta ? [...MESSAGE_FIELDS, ...BETA_MESSAGE_FIELDS] : MESSAGE_FIELDS, `messages.${i}`);
  }
  for (const { blocks, place } of [systemOf(request), ...turns]) {
    for (const block of blocks) {
      const known = BLOCK_FIELDS.get(asString(block.type) ?? '');
      if (known) yield* extra(block, known, place);
    }
  }
}

function* contents({ request }: CheckedRequest, turns: RoleRun[]): Generator<ProviderRefusal> {
  if (request.max_tokens === undefined) yield refusal('max_tokens: Field required');
  if (!turns.length) yield refusal('messages: at least one message is required');
  const tools = objectsIn(request.tools)
    .map(({ name }) => asString(name))
    .filter((name) => name !== undefined);
  if (new Set(tools).size < tools.length) yield refusal('tools: Tool names must be unique.');
  for (const content of [request.system, ...objectsIn(request.messages).map((message) => message.content)]) {
    const isBlocks = Array.isArray(content) && content.every((block) => at(block, 'type'));
    if (content && typeof content !== 'string' && !isBlocks)
      yield refusal('Input should be a valid list of content blocks');
  }
  for (const turn of [systemOf(request), ...turns]) {
    const { role, blocks, place } = turn;
    // The model's last message may be empty, since the model goes on with it.
    if (role === 'assistant' && turn === turns.at(-1)) continue;
    if (!blocks.length && role !== 'system') yield refusal('all messages must have non-empty content', place);
    if (blocks.some(({ type, text }) => type === 'text' && !asString(text)?.trim())) {
      yield refusal('text content blocks must contain non-whitespace text', place);
    }
  }
}

function systemOf(request: JsonObject): RoleRun {
  return { role: 'system', blocks: objectsIn(request.system), place: 'system' };
}

function* roles({ model, rules, hasRecording }: CheckedRequest, turns: RoleRun[]): Generator<ProviderRefusal> {
  // Anthropic's own API takes this now, but not every host does.
  if (hasRecording && turns[0]?.role === 'assistant')
    yield refusal('first message must use the "user" role', 'messages');
  for (const [i, { role, blocks, place }] of turns.entries()) {
    if (role === 'user' || role === 'assistant') continue;
    if (role !== 'system' || !rules.takesSystemMessages) {
      yield refusal(`role '${role}' is not supported on this model`, place);
    } else if (blocks.length) {
      const previous = turns[i - 1];
      const follows = previous?.role === 'user' || asString(previous?.blocks.at(-1)?.type)?.endsWith('_tool_result');
      if (!follows || turns[i + 1]?.role === 'user') {
        yield refusal('a system message must follow a user turn, and be last or precede an assistant turn', place);
      }
    }
  }
  // A paused turn is sent back as it came.
  const last = turns.at(-1);
  const isPaused = last?.blocks.some(({ type }) => type !== 'text');
  if (last?.role === 'assistant' && !isPaused && (parseClaude(model)?.version ?? 0) >= FIRST_WITHOUT_PREFILL) {
    yield refusal(
      'This model does not support assistant message prefill. The conversation must end with a user message.',
    );
  }
}

function* markers({ request, rules }: CheckedRequest, turns: RoleRun[]): Generator<ProviderRefusal> {
  const outer = [...objectsIn(request.tools), ...objectsIn(request.system), ...turns.flatMap(({ blocks }) => blocks)];
  const blocks = outer.flatMap((block) =>
    block.type === 'tool_result' ? [...objectsIn(block.content), block] : [block],
  );
  const marked = blocks.filter(({ cache_control }) => cache_control);
  const all = marked.map(({ cache_control }) => asObject(cache_control));
  const automatic = request.cache_control ? asObject(request.cache_control) : undefined;
  const isLong = ({ ttl }: JsonObject): boolean => ttl === '1h';
  const most = rules.mostBreakpoints ?? Infinity;
  if (automatic && rules.refusesTopLevelMarker) yield refusal('cache_control: Extra inputs are not permitted');
  if (automatic && blocks.at(-1)?.cache_control && all.length < most) {
    if (isLong(automatic) !== isLong(all.at(-1) ?? {})) yield refusal('cache_control: the last block has another ttl');
  } else if (automatic) {
    all.push(automatic);
  }
  if (all.length > most) {
    const rule = `A maximum of ${most} blocks with cache_control may be provided.`;
    yield { rule, message: `${rule} Found ${all.length}.` };
  }
  if (all.some(({ type, ttl }) => type !== 'ephemeral' || !['5m', '1h'].includes(asString(ttl) ?? '5m'))) {
    yield refusal("cache_control: type should be 'ephemeral', and ttl '5m' or '1h'");
  }
  if (all.some((marker, i) => isLong(marker) && !all.slice(0, i).every(isLong))) {
    yield refusal("a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block");
  }
  if (marked.some(({ type, defer_loading }) => defer_loading || UNMARKABLE.includes(asString(type) ?? ''))) {
    yield refusal('cache_control cannot be set on thinking or on a deferred tool');
  }
}

function* toolResults(turns: RoleRun[]): Generator<ProviderRefusal> {
  for (const [i, { role, blocks, place }] of turns.entries()) {
    const reply = turns[i - 1]?.blocks ?? [];
    const calls = reply.filter(({ type }) => type === 'tool_use');
    const results = blocks.filter(({ type }) => type === 'tool_result');
    const leading = blocks.slice(0, calls.length).map(({ tool_use_id }) => tool_use_id);
    if (calls.some(({ id }) => !leading.includes(id))) {
      yield refusal('`tool_use` ids were found without `tool_result` blocks immediately after', place);
    }
    if (results.some(({ tool_use_id }) => !calls.some(({ id }) => id === tool_use_id))) {
      yield refusal('unexpected `tool_use_id` found in `tool_result` blocks', place);
    }
    if (role === 'user' && calls.length && results.length < blocks.length && isStillRunning(reply)) {
      yield refusal('only `tool_result` blocks may follow while a server tool is waiting for them', place);
    }
    for (const { content } of results) {
      const types = new Set(asArray(content).map((block) => asString(at(block, 'type'))));
      const lone = UNMIXED.find((type) => types.has(type));
      if (lone && types.size > 1) yield refusal(`\`${lone}\` content cannot be mixed with other blocks`, place);
    }
  }
}

/** Whether the model's code made a call, or a server tool has no result yet. */
function isStillRunning(reply: JsonObject[]): boolean {
  const finished = reply.map(({ tool_use_id }) => tool_use_id);
  return reply.some((block) => {
    if (block.type === 'server_tool_use') return !finished.includes(block.id);
    return block.type === 'tool_use' && (at(block, 'caller', 'type') ?? 'direct') !== 'direct';
  });
}
