import type { BlockStore } from '../apis/block-store';
import type { Call } from '../apis/call';
import { toolName } from '../apis/message';
import { memoisedLast } from '../base/memoise';
import type { Block } from '../model/block';
import { History } from '../model/history';
import type { Layers, Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';

/** `opening`: the tools and instructions that came as the first messages of the request that this one continues. */
type Continued = Layers & { opening?: Block[] };

const NOTHING_MISSING: Prompt['missing'] = [];
const OPENING_ROLES = ['tools', 'system', 'developer'];

/** The whole prompt of a call. `base` is the turn that it continues by id, where the log has that turn. */
export function assemble(call: Call, base: Turn | undefined, store: BlockStore): Prompt {
  const { api, model, sent, exchange } = call;
  const missing = exchange.missing ?? NOTHING_MISSING;
  const layers = missing.includes('messages') ? standIn(call, base, store) : whole(call, base, store);
  const { tools, system, messages } = api.startsWith('openai') ? promoteOpening(layers, store) : layers;
  const { resident, deferred } = byDeferral(tools);
  return {
    api,
    model,
    params: sent.params,
    caching: missing.includes('messages') ? { automatic: { ttl: billedTtl(call, base) } } : sent.caching,
    missing,
    deferred,
    tools: resident,
    system,
    messages: deferred.length ? load(messages, deferred, store) : messages,
  };
}

/** A delta request is the earlier prompt, its reply, and the new messages. */
function whole({ api, sent, exchange }: Call, base: Turn | undefined, store: BlockStore): Continued {
  if (!sent.base) return sent;
  const { id, path } = sent.base;
  if (!base) return { ...sent, messages: History.of([store.gap(path, 'stored', id), ...sent.messages.slice()]) };
  const { prompt, call } = base;
  const isWarmUp = call.exchange.request.generate === false;
  const reply =
    call.reply().length || isWarmUp ? call.reply() : [store.gap(path, 'assistant', call.responseId ?? `${base.n}`)];
  const added = [...reply, ...sent.messages.slice()];
  if (api !== 'anthropic') {
    // Tools and instructions are sent anew each time, but those that came as input items are history.
    const opening = [...prompt.tools, ...prompt.system].filter((block) => block.path.startsWith('input'));
    return { ...sent, opening, messages: prompt.messages.concat(added) };
  }
  // A thread keeps its markers, but for the one on its final block. Loaded tools are put in again from `deferred`.
  const unmarked = prompt.messages.withMarkAt(prompt.messages.length - 1, undefined);
  const history = unmarked.rewrite(store.memo('unloaded'), (done, { content }) =>
    content.kind === 'tool' ? done : undefined,
  );
  return {
    tools: exchange.request.tools === undefined ? [...prompt.tools, ...prompt.deferred] : sent.tools,
    system: exchange.request.system === undefined ? prompt.system : sent.system,
    messages: history.concat(added),
  };
}

/** A log without messages still proves that a turn holds its parent's prompt and something more. */
function standIn({ exchange, sent }: Call, base: Turn | undefined, store: BlockStore): Layers {
  const own = store.gap('messages', 'user', exchange.id ?? `${exchange.source.file}:${exchange.source.line}`);
  return { ...sent, messages: (base && !exchange.compacted ? base.prompt.messages : History.EMPTY).append(own) };
}

function billedTtl({ usage }: Call, base: Turn | undefined): number | undefined {
  if (!usage?.written) return base?.prompt.caching.automatic?.ttl;
  return usage.writtenLong ? 3600 : undefined;
}

/** OpenAI's formats carry the system prompt, and Codex its tools too, as the first messages. */
function promoteOpening({ tools, system, messages, opening: inherited = [] }: Continued, store: BlockStore): Layers {
  let end = 0;
  while (OPENING_ROLES.includes(messages.at(end)?.content.role ?? '')) end++;
  if (end === 0 && inherited.length === 0) return { tools, system, messages };
  const opening = [...inherited, ...messages.slice(0, end)];
  const firstText = opening.findIndex(({ content }) => content.kind !== 'tool');
  const split = firstText < 0 ? opening.length : firstText;
  return {
    tools: split > 0 ? [...tools, ...opening.slice(0, split)] : tools,
    system: [...system, ...opening.slice(split)],
    messages: end
      ? messages.rewrite(store.memo(`from ${end}`), (done, _, i) => (i < end ? done : undefined))
      : messages,
  };
}

const byDeferral = memoisedLast((tools: Block[]) => {
  const deferred = tools.filter(isDeferred);
  return { resident: deferred.length ? tools.filter((block) => !isDeferred(block)) : tools, deferred };
});

function isDeferred({ content }: Block): boolean {
  return content.value.defer_loading === true;
}

/** A deferred tool enters the prompt where a reference names it. */
function load(messages: History, deferred: Block[], store: BlockStore): History {
  if (!messages.has('loads')) return messages;
  const byName = new Map(deferred.map((block) => [toolName(block), block]));
  const memo = store.memo(`load ${deferred.map(({ path, content }) => path + content.hash).join()}`);
  return messages.rewrite(memo, (done, block) => {
    const loaded = block.content.loads.flatMap((name) => byName.get(name) ?? []);
    const last = loaded.pop();
    return last && done.concat([{ ...block, mark: undefined }, ...loaded, { ...last, mark: block.mark }]);
  });
}
