// Cuts a cassette into its interactions. Loaded only for a file that is one.
import { isNode, isSeq, LineCounter, parseDocument, type ScalarTag } from 'yaml';
import { asArray, asObject, type Json, type JsonObject } from '../../core/base/json';
import type { RecordSink } from './records';

/** Bytes become what Ruby's VCR writes for them in JSON. */
const binary = (tag: string): ScalarTag => ({ tag, resolve: (text) => ({ base64_string: text }) });

export function splitCassette(text: string, sink: RecordSink): void {
  const lineCounter = new LineCounter();
  const customTags = ['tag:yaml.org,2002:binary', '!binary'].map(binary);
  const document = parseDocument(text, {
    lineCounter,
    customTags,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) throw new SyntaxError(`not valid YAML at line ${lineAt(error.pos[0])}`);
  const list = ['interactions', 'http_interactions', 'requests'].map((key) => document.get(key)).find(isSeq);
  const all = asObject(document.toJS({ maxAliasCount: 10_000 }) as Json);
  // LangChain's cassettes keep requests and responses in two lists.
  const paired = asArray(all.requests).map((request, i): JsonObject => ({
    request,
    response: asArray(all.responses)[i],
  }));
  const interactions = [...asArray(all.interactions ?? all.http_interactions), ...paired];
  interactions.forEach((interaction, i) => {
    const node = list?.items[i];
    sink.record(asObject(interaction), lineAt(isNode(node) ? node.range?.[0] : 0));
  });
}
