import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asObject, asString, asText, type Json, type JsonObject } from '../../core/base/json';
import { amountOf, bodyOf, isPrompt, responseOf } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';
import { usageOf } from '../decoding/usage';
import { isBehindLink } from '../files/links';
import { gunzipWhole } from '../files/unpack';
import { withoutPrompt } from '../rebuild/request';

/** Bedrock writes a body of over 100 KB to a file of its own, in a folder `data` beside the log. */
const BODY_FILE = /[\\/]data[\\/][\w-]+_(input|output)\.json(\.gz)?$/;

/** Bedrock's model invocation logs. */
export const bedrock: Format = {
  recognises: ({ schemaType, modelId, input }) =>
    schemaType === 'ModelInvocationLog' || (modelId !== undefined && 'inputContentType' in asObject(input)),
  open: eachRecord((record, { file, parser, dates }) => {
    if (!record.modelId) throw new NoRequest();
    const input = asObject(record.input);
    const output = asObject(record.output);
    const model = asText(record.modelId);
    const body = bodyOf(input.inputBodyJson ?? storedBody(input.inputBodyS3Path, file), parser);
    if (/embed|rerank/.test(model) || (body && !isPrompt(body) && output.outputTokenCount === undefined))
      return undefined;
    const operation = /^Converse/.test(asText(record.operation)) ? 'converse' : 'invoke';
    const host = record.region ? `https://bedrock-runtime.${asText(record.region)}.amazonaws.com` : '';
    const url = `${host}/model/${model.slice(model.lastIndexOf('/') + 1)}/${operation}`;
    const response = responseOf(output.outputBodyJson, parser);
    return {
      ...dates.read([record.timestamp]),
      ...(body && isPrompt(body) ? { url, request: body } : withoutPrompt(undefined, url)),
      response: record.errorCode
        ? { error: { message: record.errorCode } }
        : { ...response, usage: response?.usage ?? countsIn(input, output) },
      durationMs: amountOf(asObject(response?.metrics).latencyMs),
      id: asString(record.requestId) && `${asText(record.requestId)} ${asText(record.timestamp)}`,
    };
  }),
};

/** A stored body is read through the record that names it, and is no second turn. */
export const bedrockBody: Format = {
  recognises: (_, { file }) =>
    BODY_FILE.test(file) && readdirSync(dirname(dirname(file))).some((name) => /\.json(\.gz)?$/.test(name)),
  open: () => () => undefined,
};

function storedBody(path: Json | undefined, log: string): string | undefined {
  const file = join(dirname(log), 'data', basename(asText(path)));
  if (!BODY_FILE.test(file) || !existsSync(file) || isBehindLink(file, log)) return undefined;
  const bytes = readFileSync(file);
  return (file.endsWith('.gz') ? gunzipWhole(bytes) : bytes).toString();
}

function countsIn(input: JsonObject, output: JsonObject): JsonObject | undefined {
  const { inputTokenCount, cacheReadInputTokenCount: read, cacheWriteInputTokenCount: written } = input;
  return usageOf({ input: inputTokenCount, read, written, output: output.outputTokenCount }, true);
}
