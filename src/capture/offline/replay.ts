import { BlockStore } from '../../core/apis/block-store';
import { readCall } from '../../core/apis/call';
import { wireFormatOf } from '../../core/apis/endpoint';
import { VERBATIM } from '../../core/apis/normalise';
import { list, plural } from '../../core/base/format';
import { asObject, isObject, without, type Json, type JsonObject } from '../../core/base/json';
import { assemble } from '../../core/lineage/assemble';
import type { Exchange } from '../../core/model/exchange';
import { modelKey } from '../../core/providers';
import { Counterparts } from '../../core/reruns/counterparts';
import { differencesOf, type Difference } from '../../core/reruns/differences';
import { launchOf } from '../../core/reruns/rerun';
import type { Turn } from '../../core/turns/turn';

/**
 * The keys under which a response has token counts: `usage` and its like, llama.cpp's `timings` and Ollama's
 * `eval_count`.
 */
const USAGE_KEY = /usage|^timings$|eval_count$/i;
const MODEL_FIELDS = ['model', 'modelVersion', 'model_version'];
const MOST_DIFFERENCES = 5;

/** How far an agent has kept to the recording. */
export interface Progress {
  /** How many requests got their recorded response. */
  answered: number;
  /** The requests, counting from 1, for which the log has no answer. */
  strays: number[];
  /** The recorded turns that have not been asked for: those of the runs that the agent is repeating, or all at first. */
  unasked: number[];
  /** Why requests were refused, as the real provider would refuse them. */
  refusals: string[];
}

/** Where the offline provider gets recorded responses from. */
export interface Answers {
  answer(url: string, request: JsonObject): JsonObject | undefined;
  /** The requests that the recorded provider took, where they are known. */
  accepted(): Exchange[] | undefined;
  noteRefusal(reason: string): void;
  progress(): Progress;
}

export interface ReplayOptions {
  /**
   * Leaves the recorded token counts in, so that an agent which acts on them acts as it did. They were for other
   * prompts, so the new run has to be estimated, as a trial's is.
   */
  keepsUsage?: boolean;
}

const MOST_TURNS_LISTED = 6;

/** Answers an agent with the responses that a log recorded. */
export class RecordedAnswers implements Answers {
  private readonly store = new BlockStore();
  private readonly counterparts: Counterparts;
  private readonly recorded: Turn[];
  private readonly byResponse: Map<string | undefined, Turn>;
  private readonly answered = new Set<Turn>();
  /** The requests, counting from 1, for which the log has no answer. */
  private readonly strays: number[] = [];
  /** How questions differed from the recorded ones whose answers they got, and in which requests. */
  private readonly differences = new Map<string, Difference & { requests: Set<number> }>();
  private readonly refusals: string[] = [];
  private lastBeforeStray: Turn | undefined;

  constructor(
    private readonly file: string,
    turns: Turn[],
    private readonly options: ReplayOptions = {},
  ) {
    this.recorded = turns.filter(({ call }) => !call.failed && call.reply().length > 0);
    if (!this.recorded.length)
      throw new Error(`${file} holds no responses to replay. Capture a run, or use --offline.`);
    this.counterparts = new Counterparts(this.recorded);
    this.byResponse = new Map(this.recorded.map((turn) => [turn.call.responseId, turn]));
  }

  /** The recorded response to a request, or nothing where the agent has left the recording. */
  answer(url: string, request: JsonObject): JsonObject | undefined {
    const exchange = { source: { file: this.file, line: 0 }, url, request };
    const call = readCall(exchange, this.store);
    const base = call?.sent.base && this.byResponse.get(call.sent.base.id);
    const isSameFormat = (turn: Turn): boolean => wireFormatOf(turn.call.exchange) === wireFormatOf(exchange);
    const prompt = call && assemble(call, base, this.store);
    const turn = prompt && this.counterparts.take(prompt, isSameFormat);
    const requestNumber = this.answered.size + this.strays.length + 1;
    if (!prompt || !turn) {
      if (!this.strays.length) this.lastBeforeStray = [...this.answered].at(-1);
      this.strays.push(requestNumber);
      return undefined;
    }
    this.answered.add(turn);
    for (const difference of differencesOf(turn.prompt, prompt)) {
      const known = this.differences.get(difference.kind) ?? { ...difference, requests: new Set() };
      known.requests.add(requestNumber);
      this.differences.set(difference.kind, known);
    }
    // The provider's cache diagnostics were about the recorded prompt, and would be misread as being about this one.
    const response = without(asObject(turn.call.exchange.response), 'diagnostics', 'prompt_cache_diagnostics');
    // The model that a response names decides the cache's rules. If another is asked for now, the old name must go.
    const isSameModel = modelKey(prompt.model) === modelKey(turn.prompt.model);
    const own = isSameModel ? response : without(response, ...MODEL_FIELDS);
    return this.options.keepsUsage ? own : asObject(withZeroCounts(own));
  }

  /** The exchanges that the recorded provider did not refuse. */
  accepted(): Exchange[] {
    return this.recorded.map(({ call }) => call.exchange);
  }

  noteRefusal(reason: string): void {
    this.refusals.push(reason);
  }

  progress(): Progress {
    const launches = new Set([...this.answered].map(launchOf));
    const isDue = (turn: Turn): boolean => !launches.size || launches.has(launchOf(turn));
    const unasked = this.recorded.filter((turn) => !this.answered.has(turn) && isDue(turn));
    return {
      answered: this.answered.size,
      strays: [...this.strays],
      unasked: unasked.map(({ n }) => n),
      refusals: [...this.refusals],
    };
  }

  /** Sentences on how far the agent kept to the recording. */
  outcome(): string[] {
    const { lastBeforeStray } = this;
    const { answered, strays, unasked, refusals } = this.progress();
    const sentences = [`Replayed ${plural(answered, 'turn')}.`];
    sentences.push(...this.describeDifferences());
    for (const reason of new Set(refusals)) sentences.push(`A request was refused, as the provider would: ${reason}`);
    if (strays.length) {
      const place = lastBeforeStray ? `after recorded turn ${lastBeforeStray.n}` : 'before any recorded turn';
      const scripted = `${plural(strays.length, 'request')} got a scripted reply.`;
      sentences.push(`The agent left the recording at turn ${strays[0]}, ${place}. ${scripted}`);
    }
    if (answered && unasked.length) sentences.push(`The agent never sent recorded ${turnList(unasked)}.`);
    return sentences;
  }

  /**
   * Sentences on how the questions differed from the recorded ones. Changed and missing text comes before added text.
   */
  private describeDifferences(): string[] {
    const all = [...this.differences.values()].sort((a, b) => Number(a.isAddition) - Number(b.isAddition));
    const named = all.slice(0, MOST_DIFFERENCES).map(({ requests, words }) => {
      return `The recorded answer was given at ${turnList([...requests])}, though the user’s message ${words}.`;
    });
    const rest = new Set(all.slice(MOST_DIFFERENCES).flatMap(({ requests }) => [...requests]));
    return rest.size ? [...named, `Its text differs in more ways at ${turnList([...rest])}.`] : named;
  }
}

function turnList(numbers: number[]): string {
  return `${numbers.length > 1 ? 'turns' : 'turn'} ${list(numbers.sort((a, b) => a - b).map(String), MOST_TURNS_LISTED)}`;
}

/**
 * Sets every token count to zero, which the analysis reads as no usage. The fields stay, since clients expect them.
 * `isCount` is true below a usage key. Tool arguments (`VERBATIM`) are left alone, whatever their keys.
 */
function withZeroCounts(value: Json | undefined, isCount = false): Json {
  if (Array.isArray(value)) return value.map((item) => withZeroCounts(item, isCount));
  if (!isObject(value)) return isCount && typeof value === 'number' ? 0 : (value ?? null);
  const fields = Object.entries(value).map(([key, inner]) => {
    return [
      key,
      VERBATIM.has(key) && !isCount ? inner : withZeroCounts(inner, isCount || USAGE_KEY.test(key)),
    ] as const;
  });
  return Object.fromEntries(fields);
}
