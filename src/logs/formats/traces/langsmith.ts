import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { doubtAbout } from '../../decoding/doubt';
import { amountOf, elapsed, headersOf } from '../../decoding/fields';
import { type FileContext, type Format, NoRequest } from '../../decoding/format';
import { TRACES } from '../../json/layouts';
import { named, usageOf } from '../../decoding/usage';
import { piecesOf, rebuild } from '../../rebuild/request';
import { timeOf } from '../../times/time';
import { TracedCalls } from './calls';

/** LangSmith's runs, listed or inside one another. */
export function langsmith(): Format {
  const calls = new TracedCalls();
  let unnamed = 0;
  const add = (run: JsonObject, line: number, context: FileContext, outer?: JsonObject): void => {
    const name = run.id ?? run.run_id;
    if (name === undefined || name === null) unnamed++;
    const id = asText(name ?? `${context.file}#${unnamed}`);
    const trace = asText(outer?.trace_id ?? run.trace_id);
    const call = run.run_type === 'llm' ? callOf(run, line, context) : undefined;
    const isLikeCall = !call && (run.prompt_tokens || at(run, 'inputs', 'messages'));
    const doubt = isLikeCall ? doubtAbout(run.run_type, { file: context.file, line }) : undefined;
    calls.add(
      { trace, id, parent: asString(run.parent_run_id ?? outer?.id), call, doubt },
      context.file,
      context.outbox,
    );
    for (const child of asArray(run.child_runs).filter(isObject)) add(child, line, context, { id, trace_id: trace });
  };
  return {
    recognises: isRun,
    open(context) {
      context.expect(TRACES);
      return (run, line) => {
        if (!isRun(run)) throw new NoRequest();
        add(run, line, context);
      };
    },
    settle: calls.settle,
    forget: calls.forget,
  };
}

function isRun(record: JsonObject): boolean {
  return typeof record.run_type === 'string' && ('inputs' in record || 'trace_id' in record);
}

function callOf(run: JsonObject, line: number, { file, parser, dates }: FileContext): Exchange {
  const metadata = asObject(at(run, 'extra', 'metadata') ?? run.metadata);
  const params = { ...asObject(at(run, 'extra', 'invocation_params')), ...asObject(run.inputs) };
  const { system, messages } = piecesOf(run.inputs);
  // Where the call's arguments were logged, the lack of tools among them shows that there were none.
  const noTools = (params.model ?? params.model_name) ? [] : undefined;
  const tools = Array.isArray(params.tools) ? params.tools : noTools;
  const model = params.model ?? metadata.ls_model_name ?? params.model_name;
  const when = dates.read([run.start_time]);
  const { time } = when;
  return {
    source: { file, line },
    ...when,
    firstByteMs: elapsed(time, timeOf(run.first_token_time)),
    durationMs: elapsed(time, timeOf(run.end_time)),
    headers: headersOf({ 'x-session-id': metadata.thread_id ?? metadata.session_id ?? metadata.conversation_id }),
    ...rebuild({ model, provider: metadata.ls_provider, system, messages, tools, params }, parser),
    response: { usage: usageIn(run, metadata), error: run.error ? { message: run.error } : undefined },
  };
}

function usageIn(run: JsonObject, metadata: JsonObject): Json | undefined {
  const outputs = asObject(run.outputs);
  const reply = at(asArray(outputs.generations).flat()[0], 'message');
  const counted =
    at(at(reply, 'kwargs') ?? reply, 'usage_metadata') ?? outputs.usage_metadata ?? metadata.usage_metadata;
  const providers = outputs.usage ?? named(outputs.llm_output ?? outputs.llmOutput, /^(token)?usage$/);
  if (!counted && providers) return providers;
  const details = at(counted, 'input_token_details') ?? run.prompt_token_details;
  const [short = 0, long = 0] = [/ephemeral5m/, /ephemeral1h/].map((name) => amountOf(named(details, name)));
  return usageOf({
    input: at(counted, 'input_tokens') ?? run.prompt_tokens,
    output: at(counted, 'output_tokens') ?? run.completion_tokens,
    // A service tier stands before the name.
    read: named(details, /cacheread$/),
    written: short + long || named(details, /cachecreation$/),
    writtenLong: long,
  });
}
