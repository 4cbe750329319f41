import { gateway } from 'ai';
import { withPointers } from './core';

type Call = { prompt: { role: string; content: object[] }[]; tools?: object[]; providerOptions?: Options };
type Result = { toolName?: string; output?: { type: string; value: unknown } };
type Options = Record<string, object | undefined>;

/** A model that moves the reminders to the end of each request. */
export function withModelReminders<Model>(model: Model): Model {
  return beforeCalls(model, () => undefined);
}

/** A model that moves the reminders to the end of each request. A message after a result would drop its reasoning. */
export function withResultReminders<Model>(model: Model): Model {
  return beforeCalls(model, (call, text) => {
    const { toolName, output }: Result = call.prompt[call.prompt.length - 1]?.content.slice(-1)[0] ?? {};
    const isOrdinary = call.tools?.some((tool: { name?: string }) => tool.name === toolName && 'inputSchema' in tool);
    if (!isOrdinary || !output || !/^(text|json)$/.test(output.type)) return;
    const value = typeof output.value === 'string' ? output.value : JSON.stringify(output.value);
    changeLastPart(call, () => ({ output: { type: 'text', value: `${value}\n\n${text}` } }));
    return 'added';
  });
}

/** A model that moves the reminders to the end of each request, behind Claude's cache marker. */
export function withClaudeModelReminders<Model>(model: Model): Model {
  return beforeCalls(model, (call) => {
    const { cacheControl = { type: 'ephemeral' }, ...rest } = { ...call.providerOptions?.anthropic } as Options;
    call.providerOptions = { ...call.providerOptions, anthropic: rest };
    changeLastPart(call, (own) => ({ providerOptions: { ...own, anthropic: { cacheControl, ...own?.anthropic } } }));
  });
}

/** A model that moves the reminders to the end of each request, behind a cache breakpoint. */
export function withMarkedModelReminders<Model>(model: Model): Model {
  return beforeCalls(model, (call) => {
    const mark = { promptCacheBreakpoint: { mode: 'explicit' } };
    changeLastPart(call, (own) => ({ providerOptions: { ...own, openai: { ...mark, ...own?.openai } } }));
  });
}

function changeLastPart({ prompt }: Call, change: (options?: Options) => object): void {
  const last = prompt.pop() as Call['prompt'][number];
  const part = last.content[last.content.length - 1] as { providerOptions?: Options };
  prompt.push({ ...last, content: [...last.content.slice(0, -1), { ...part, ...change(part.providerOptions) }] });
}

/** Like `wrapLanguageModel`, for any version of the SDK. The reminders are a last message, unless `prepare` adds them. */
function beforeCalls<Model>(model: Model, prepare: (call: Call, text: string) => unknown): Model {
  const wrap = (send: (call: Call) => unknown) => (original: Call) => {
    const found: string[] = [];
    const call = withPointers(original, found);
    const text = found.join('\n');
    if (text && !prepare(call, text)) call.prompt.push({ role: 'user', content: [{ type: 'text', text }] });
    return send.call(model, call);
  };
  const get = (own: Record<string, never>, key: string) =>
    /^do(Generate|Stream)$/.test(String(key)) ? wrap(own[key] as never) : own[key];
  return new Proxy(model as Record<string, never>, { get }) as Model;
}

/** The model that the AI SDK takes an id for. */
export function modelFor<Model>(id: Model): Model {
  const provider = (globalThis as { AI_SDK_DEFAULT_PROVIDER?: unknown }).AI_SDK_DEFAULT_PROVIDER ?? gateway;
  return typeof id === 'string' ? ((provider as typeof gateway).languageModel(id) as Model) : id;
}

/** A Mastra processor that wraps the model of each step, whichever way the agent names it. */
export function reminderProcessor(wrap: <Model>(model: Model) => Model) {
  return { id: 'reminders', processInputStep: <Model>(step: { model: Model }) => ({ model: wrap(step.model) }) };
}
