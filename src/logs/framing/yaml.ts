// Cuts a cassette into its interactions. Loaded only for a file that is one.
import { type Document, isNode, isSeq, Lexer, LineCounter, parseAllDocuments, type ScalarTag } from 'yaml';
import { asArray, asObject, type Json, type JsonObject } from '../../core/base/json';
import { MAX_ITEMS } from '../json/limits';
import type { RecordSink } from './records';

/** The parser takes some 200 bytes for each token, however short that is. */
const MAX_TOKENS = 750_000;
const PART_LENGTH = 64 * 1024;
const LIST_START = /^(?:http_)?interactions:\s*?\n( *)- /m;
const ALIAS = /[:-] \*[\w-]+\r?$/m;

interface YamlChunk {
  text: string;
  /** How many lines of the file come before the first of this text. */
  linesBefore: number;
}

/** Bytes become what Ruby's VCR writes for them in JSON. */
const binary = (tag: string): ScalarTag => ({ tag, resolve: (text) => ({ base64_string: text }) });
const customTags = ['tag:yaml.org,2002:binary', '!binary'].map(binary);

export function splitCassette(cassette: string, sink: RecordSink): void {
  for (const { text, linesBefore } of partsOf(cassette)) {
    requireFewTokens(text, linesBefore + 1);
    const lineCounter = new LineCounter();
    const lineAt = (offset = 0): number => linesBefore + lineCounter.linePos(offset).line;
    const options = { lineCounter, customTags, uniqueKeys: false, prettyErrors: false, logLevel: 'error' } as const;
    for (const document of parseAllDocuments(text, options)) {
      const [error] = document.errors;
      if (error) throw new SyntaxError(`not valid YAML at line ${lineAt(error.pos[0])}`);
      const list = ['interactions', 'http_interactions', 'requests'].map((key) => document.get(key)).find(isSeq);
      for (const [index, interaction] of interactionsIn(document).entries()) {
        const node = list?.items[index] ?? document.contents;
        sink.record(interaction, lineAt(isNode(node) ? node.range?.[0] : 0));
      }
    }
  }
}

/** Runs of whole interactions, each a cassette of its own. An alias may refer to any earlier one, so it keeps them together. */
function* partsOf(cassette: string): Generator<YamlChunk> {
  const indent = LIST_START.exec(cassette)?.[1];
  if (indent === undefined || ALIAS.test(cassette)) {
    yield { text: cassette, linesBefore: 0 };
    return;
  }
  const starts: number[] = [];
  for (const { index } of cassette.matchAll(new RegExp(`\\n${indent}-\\s`, 'g'))) {
    if (starts.length === MAX_ITEMS) throw new RangeError('holds more than the limit of 100,000 interactions');
    starts.push(index + 1);
  }
  let from = 0;
  let lines = 0;
  for (const to of [...starts.slice(1), cassette.length]) {
    if (to - from < PART_LENGTH && to < cassette.length) continue;
    const text = cassette.slice(from, to);
    yield from === 0 ? { text, linesBefore: 0 } : { text: `interactions:\n${text}`, linesBefore: lines - 1 };
    lines += text.split('\n').length - 1;
    from = to;
  }
}

function requireFewTokens(text: string, line: number): void {
  if (text.length < MAX_TOKENS / 2) return;
  const tokens = new Lexer().lex(text);
  for (let count = 0; !tokens.next().done; count++) {
    if (count === MAX_TOKENS)
      throw new RangeError(`holds more than the limit of 750,000 YAML tokens, from line ${line}`);
  }
}

function interactionsIn(document: Document): JsonObject[] {
  const all = asObject(document.toJS({ maxAliasCount: 10_000 }) as Json);
  // httpmock writes a document for each interaction.
  if (all.when) {
    const { path, method, header, body } = asObject(all.when);
    const { status, header: headers, body: answer } = asObject(all.then);
    return [
      { request: { uri: path, method, headers: header, body }, response: { code: status, headers, body: answer } },
    ];
  }
  // LangChain's cassettes keep requests and responses in two lists.
  if (all.requests)
    return asArray(all.requests).map((request, i) => ({ request, response: asArray(all.responses)[i] }));
  return asArray(all.interactions ?? all.http_interactions).map(asObject);
}
