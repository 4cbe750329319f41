import type { Call } from '../core/apis/call';
import { count } from '../core/base/format';
import { commonPrefix } from '../core/diff/text';
import type { Rendering } from '../core/model/rendering';
import type { Session } from '../core/session';
import type { Turn } from '../core/turns/turn';
import { agrees, doubtAboutRead, doubtAboutSize, mayReadNothing } from './agreement';
import { addressOf } from './engine';
import type { Model } from './model';
import { chatOf } from './requests';
import { compareWithParent, NO_MISMATCH, type Rendered } from './rewrite';
import { Ruler, type Count, type Pin } from './ruler';
import { RenderError } from './sandbox';

/** A turn as the cache holds it. */
interface Entry extends Rendered {
  turn: Turn;
}

/** An entry, and how many characters a prompt shares with it. */
interface Match {
  entry: Entry;
  shared: number;
}

/** A prompt may be read from its parent, or from one of this many requests before it. Slots are not simulated. */
const RECENT_ENTRIES = 8;
/** The engine's tokenizer is exact, but for a first token that it adds and a token that a mismatch cuts in two. */
const ENGINE_ERROR = 8;

/** Renders the turns of a log in order, and hands the core what it needs to know of each. */
export class RenderedLog {
  /** The turns that are done, each with the pins in its cached text. */
  private readonly done: { call: Call; pins: Pin[] }[] = [];
  private recent: Entry[] = [];

  constructor(readonly model: Model) {}

  /** Renders what is new in the session, and all that follows a turn which came late. Not to be run twice at once. */
  async update(session: Session): Promise<void> {
    const turns = session.turns().slice();
    const stale = this.done.findIndex(({ call }, i) => call.exchange !== turns[i]?.call.exchange);
    if (stale >= 0) {
      this.done.length = stale;
      this.recent = this.recent.filter(({ turn }) => turn.n <= stale);
    }
    const renderings = new Map<Call, Rendering>();
    for (const turn of turns.slice(this.done.length)) {
      const pins: Pin[] = [];
      const rendering = await this.renderTurn(turn, pins).catch(asDoubt);
      if (rendering) renderings.set(turn.call, rendering);
      this.done.push({ call: turn.call, pins });
    }
    session.setRenderings(renderings);
  }

  /** Undefined for a turn of another provider, or one that the log does not hold whole. */
  async textsOf(turn: Turn): Promise<Rendered | undefined> {
    const sent = this.model.serves(turn) ? chatOf(turn) : undefined;
    if (!sent) return undefined;
    const chat = this.model.withSetup(sent);
    return { chat, ...(await this.model.sandboxFor(chat).call('render', chat)) };
  }

  /** Fills `pins` with what this turn's bill and those before it say of its text. */
  private async renderTurn(turn: Turn, pins: Pin[]): Promise<Rendering | undefined> {
    const { model } = this;
    const sent = model.serves(turn) ? chatOf(turn) : undefined;
    const difference = sent && (await model.differenceFromEngine(sent));
    const rendered = await this.textsOf(turn);
    if (!rendered) return undefined;
    const { chat, prompt, cached } = rendered;

    const parent = turn.parent && (await this.entryOf(turn.parent));
    const match = this.longestMatch(turn, prompt, parent ? [...this.recent, parent] : this.recent);
    const read = match ? await this.predictRead(match) : { tokens: 0, error: 0 };
    const comparison = parent ? await compareWithParent(model.sandboxFor(chat), parent, rendered) : NO_MISMATCH;
    if (match) pins.push(...this.pinsOf(match.entry).filter(({ offset }) => offset <= match.shared));

    let doubt: string | null = null;
    if (difference !== undefined) {
      doubt = `From character ${count(difference)} on, the engine renders this request otherwise than Cacheblame does.`;
    }
    const usage = turn.call.firstPass;
    if (usage) {
      // The billed read is known from here on, and must not reach the prediction above.
      if (match && usage.read && agrees(usage.read, read)) addPin(pins, { offset: match.shared, tokens: usage.read });
      const size = await this.predictSize(prompt, pins);
      if (size) doubt ??= doubtAboutSize(usage.prompt, size);
      const needsBill = comparison.rewrite !== null && !model.engine;
      if (parent && usage.read !== null) doubt ??= doubtAboutRead(usage.read, usage.prompt, read, needsBill);
      addPin(pins, { offset: prompt.length, tokens: usage.prompt });
      // The last token of a reply is never fed back to the model.
      if (usage.output) addPin(pins, { offset: cached.length, tokens: usage.prompt + usage.output - 1 });
    }
    this.recent = [...this.recent, { turn, ...rendered }].slice(-RECENT_ENTRIES);
    const rewrite = doubt ? null : comparison.rewrite;
    const isEvicted = usage?.read === 0 && !mayReadNothing(read, usage.prompt);
    return {
      ...comparison,
      predictedRead: read.tokens,
      doubt,
      isConfirmed: model.engine !== undefined && !doubt,
      rewrite: rewrite && isEvicted ? { ...rewrite, isFirst: false } : rewrite,
    };
  }

  private async entryOf(turn: Turn): Promise<Entry | undefined> {
    const known = this.recent.find((entry) => entry.turn.n === turn.n);
    if (known) return known;
    const rendered = await this.textsOf(turn).catch(unlessRenderError);
    return rendered && { turn, ...rendered };
  }

  /** Of equally long matches, the last. */
  private longestMatch(turn: Turn, prompt: string, entries: Entry[]): Match | undefined {
    let longest: Match | undefined;
    for (const entry of entries) {
      const isSameCache = entry.turn.call.model === turn.call.model && addressOf(entry.turn) === addressOf(turn);
      const shared = isSameCache ? commonPrefix(entry.cached, prompt) : 0;
      if (shared > 0 && shared >= (longest?.shared ?? 0)) longest = { entry, shared };
    }
    return longest;
  }

  private async predictRead({ entry, shared }: Match): Promise<Count> {
    const pins = this.pinsOf(entry);
    const { engine } = this.model;
    const isPinned = pins.some(({ offset }) => offset === shared);
    if (!engine || isPinned) return new Ruler(entry.cached, pins).countTo(shared);
    const counted = await engine.count(entry.cached.slice(0, shared).toWellFormed());
    return { tokens: Math.min(counted, pins.at(-1)?.tokens ?? counted), error: ENGINE_ERROR };
  }

  /** Undefined while no bill has shown how the model's tokens compare with an estimate. */
  private async predictSize(prompt: string, pins: Pin[]): Promise<Count | undefined> {
    const { engine } = this.model;
    if (engine) return { tokens: await engine.count(prompt), error: ENGINE_ERROR };
    return pins.length ? new Ruler(prompt, pins).countTo(prompt.length) : undefined;
  }

  private pinsOf({ turn }: Entry): Pin[] {
    return this.done[turn.n - 1]?.pins ?? [];
  }
}

function addPin(pins: Pin[], pin: Pin): void {
  if (pin.offset > (pins.at(-1)?.offset ?? 0)) pins.push(pin);
}

function asDoubt(error: unknown): Rendering {
  if (!(error instanceof RenderError)) throw error;
  return { ...NO_MISMATCH, predictedRead: null, doubt: error.doubt, isConfirmed: false };
}

function unlessRenderError(error: unknown): undefined {
  if (!(error instanceof RenderError)) throw error;
  return undefined;
}
