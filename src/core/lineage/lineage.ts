import type { Call } from '../apis/call';
import { ChainMap } from '../base/chain';
import type { Journal } from '../base/journal';
import { isReply, type Block, type Content } from '../model/block';
import { lastReplyStart, nextReply, tailStart, type History } from '../model/history';
import type { Contents, Prefixes } from '../model/prefixes';
import { hasSameHead, type Prompt } from '../model/prompt';
import { modelKey } from '../providers';
import type { Link, Turn } from '../turns/turn';
import { compactedTurn } from './compaction';
import { growthTest, keptWhole, overlap, quotesReply, type Overlap } from './overlap';
import { asksForSummary, hasSameToolNames, isOtherJob, isSameAgent, systemText } from './purpose';

/** How many of the newest turns are tried as the parent of a request that continues none of them exactly. */
const RECENT = 48;

/** How many characters of a system prompt tell whose it is. */
const OPENING = 40;

const NONE: Link = { parent: null, retoldBlocks: 0, reset: false };

/** Finds the earlier turn that a request continues. The history decides, never the cached prefix. */
export class Lineage {
  private readonly histories = new ChainMap<Contents, Turn[]>();
  private readonly byId = new Map<string, Turn>();
  private readonly byThread = new Map<string, Turn>();
  private readonly byLastAsked = new Map<Content | string, Turn>();
  private readonly state = { recent: [] as Turn[] };

  constructor(
    private readonly journal: Journal,
    private readonly prefixes: Prefixes,
  ) {}

  /** The turn that a call names by id. */
  baseOf({ sent, exchange }: Call): Turn | undefined {
    const id = sent.base?.id ?? exchange.follows;
    return id === undefined ? undefined : this.byId.get(id);
  }

  link(call: Call, prompt: Prompt): Link {
    const { compacted } = call.exchange;
    const named = this.baseOf(call);
    const isWhole = !call.sent.base && !prompt.missing.includes('messages');
    // A request that only opens a connection has no prompt to continue.
    const byId = { link: named?.cache.sizes.length ? linkTo(named, prompt) : NONE, isExact: true };
    const { link, isExact } = isWhole ? this.byHistory(call, prompt) : byId;
    const latest = (): Turn | undefined => this.latest(call, prompt);
    const replaced = compacted ? (named ?? latest()) : compactedTurn(prompt, link, isExact, latest);
    return replaced ? { parent: replaced, retoldBlocks: prompt.messages.length, reset: true } : link;
  }

  /** Notes a turn that did not fail. */
  add(turn: Turn): void {
    if (turn.parent) this.journal.set(turn.parent, 'continued', true);
    if (turn.prompt.missing.includes('messages')) return;
    this.journal.set(this.state, 'recent', [turn].concat(this.state.recent.slice(0, RECENT - 1)));
  }

  /** Lets later calls find a turn that did not fail as their parent. A replay knows its parents, and skips this. */
  index(turn: Turn): void {
    const { journal } = this;
    const { call, prompt } = turn;
    const stored = call.sent.base?.path === 'conversation' ? call.sent.base.id : undefined;
    if (call.responseId) journal.put(this.byId, call.responseId, turn);
    if (call.exchange.id) journal.put(this.byId, call.exchange.id, turn);
    if (stored) journal.put(this.byId, stored, turn);
    if (call.hints.thread) journal.put(this.byThread, call.hints.thread, turn);
    if (prompt.missing.includes('messages')) return;
    for (const block of prompt.messages.slice(tailStart(prompt.messages))) {
      if (!isReply(block)) journal.put(this.byLastAsked, askedKey(block), turn);
    }
    const history = this.prefixes.of(prompt.messages);
    if (!history.length) return;
    const twins = this.histories.get(history);
    journal.put(this.histories, history, twins ? [...twins.slice(1 - RECENT), turn] : [turn]);
  }

  /** The newest turns, newest first. */
  recent(): Turn[] {
    return this.state.recent;
  }

  private byHistory(call: Call, prompt: Prompt): { link: Link; isExact: boolean } {
    const { messages } = prompt;
    const twins = this.histories.get(this.prefixes.of(messages));
    const exact = this.exact(call, prompt);
    // An exact parent with only one reply after it leaves no room for a later one.
    const isLatest = exact.parent && nextReply(messages, exact.retoldBlocks) >= lastReplyStart(messages);
    const edited = isLatest ? this.rival(call, prompt, exact) : this.edited(call, prompt, exact);
    const link = edited ?? (exact.parent ? exact : (this.grown(prompt) ?? exact));
    // The same request again is a retry, unless a newer run of the agent has led up to it.
    const twin = twins?.findLast((turn) => isRetryOf(turn, call, prompt));
    if (twin && twin.n > (link.parent?.n ?? 0) && (link.parent ?? this.isJustBefore(twin, call)))
      return { link: linkTo(twin, prompt), isExact: true };
    return { link, isExact: link === exact };
  }

  /** The turn with the longest history that this one starts with. */
  private exact(call: Call, prompt: Prompt): Link {
    const { messages } = prompt;
    let link = NONE;
    for (let start = messages.parent; start.length && !link.parent; start = start.parent) {
      const history = this.prefixes.of(start);
      const turns = this.histories.get(history);
      if (!turns || history === this.prefixes.of(start.parent)) continue;
      const retoldBlocks = start.length;
      const reply = nextReply(messages, retoldBlocks);
      const fits = (turn: Turn): boolean => {
        const isSameModel = modelKey(turn.prompt.model) === modelKey(prompt.model);
        // With no reply in between, only an unchanged agent is going on; any other has been handed the question.
        if (reply === messages.length) {
          // A new process that has no reply in its history starts over.
          const startsOver = isOtherLaunch(turn, call) && messages.lastReply < 0;
          return isSameModel && hasSameHead(turn.prompt, prompt) && !startsOver;
        }
        // A logger may append the reply to its own request, so that alone is no sign of a switch of model.
        const goesOn = reply < tailStart(messages) || isSameModel || asksForSummary(prompt);
        return goesOn && !isHandedOver(turn, call, prompt);
      };
      const parent = likeliest(turns.filter(fits), call, prompt);
      if (parent) link = { parent, retoldBlocks, reset: false };
    }
    return link;
  }

  /**
   * An earlier run or another agent can hold this very history, while the true parent differs from it by a reminder.
   * The true parent has not gone on since, and is more like this request.
   */
  private rival(call: Call, prompt: Prompt, exact: Link): Link | undefined {
    // In order of importance.
    const traitsOf = (turn: Turn): boolean[] => [
      turn.prompt.api === prompt.api,
      hasSameHead(turn.prompt, prompt),
      !turn.continued,
    ];
    const { parent } = exact;
    const toBeat = parent ? traitsOf(parent) : [];
    if (parent && toBeat.every(Boolean)) return undefined;
    // An exact parent that is this agent's and still waits for its next turn is no earlier run than one before it.
    const oldest = parent && !parent.continued && isSameAgent(parent.prompt, prompt) ? parent.n : 0;
    const rivals = this.recent().filter(
      (turn) => turn.n > oldest && !turn.continued && compareTraits(traitsOf(turn), toBeat) > 0,
    );
    return this.likeliestOf(rivals, call, prompt, exact.retoldBlocks - 1);
  }

  /** The same opening again is a retry only if it comes at once. Later, it is another run. */
  private isJustBefore(twin: Turn, { exchange }: Call): boolean {
    const idle = ((exchange.time ?? 0) - (twin.call.exchange.time ?? 0)) / 1000;
    return this.recent()[0] === twin && idle <= (twin.cache.writes.at(-1)?.ttl ?? 0);
  }

  /** A turn that this one continues with changes, and that is later in the conversation than the exact parent. */
  private edited(call: Call, prompt: Prompt, exact: Link): Link | undefined {
    const { messages } = prompt;
    if (messages.lastReply < 0) return undefined;
    const answered = lastReplyStart(messages);
    const candidates = new Set(this.recent());
    for (const block of messages.slice(answered - RECENT, answered)) {
      const asker = isReply(block) ? undefined : this.byLastAsked.get(askedKey(block));
      if (asker) candidates.add(asker);
    }
    const least = exact.parent ? nextReply(messages, exact.retoldBlocks) : 0;
    return this.likeliestOf([...candidates], call, prompt, least);
  }

  /** The one of `turns` that this request retells furthest, and for more than `least` blocks. */
  private likeliestOf(turns: Turn[], call: Call, prompt: Prompt, least: number): Link | undefined {
    const { messages } = prompt;
    const retold = (turn: Turn): (Overlap & { turn: Turn })[] => {
      const own = call.hints.thread;
      const other = turn.call.hints.thread;
      if (own && other && own !== other) return [];
      const earlier = turn.prompt.messages;
      const mayBeKept = least === 0 && !turn.continued && earlier.length < messages.length && earlier.lastReply >= 0;
      const shared = overlap(earlier, messages) ?? (mayBeKept && keptWhole(earlier, messages));
      if (!shared || shared.retoldBlocks <= least) return [];
      return isHandedOver(turn, call, prompt) || isQuoting(turn, prompt, shared) ? [] : [{ turn, ...shared }];
    };
    const waiting = turns.filter(({ continued }) => !continued).flatMap(retold);
    // The last turn of an earlier run may be retold further than the one that this process has just sent.
    const own = waiting.filter(({ turn }) => !isOtherLaunch(turn, call));
    const found = own.length ? own : waiting;
    // A turn that has gone on wins only by reaching further, and it reaches at most up to the last reply.
    const furthestPossible = lastReplyStart(messages);
    if (!found.some(({ retoldBlocks }) => retoldBlocks >= furthestPossible))
      found.push(...turns.filter(({ continued }) => continued).flatMap(retold));
    const retoldBlocks = Math.max(...found.map((one) => one.retoldBlocks));
    const furthest = found.filter((one) => one.retoldBlocks === retoldBlocks);
    // An earlier run of the same script matches as well as this run does, but has gone on since.
    const open = furthest.filter(({ turn }) => !turn.continued);
    const rivals = open.length ? open : furthest;
    const matched = Math.max(...rivals.map((one) => one.matched));
    const parent = likeliest(
      rivals.filter((one) => one.matched === matched).map(({ turn }) => turn),
      call,
      prompt,
    );
    return parent && { parent, retoldBlocks, reset: false };
  }

  /** Some agents keep their steps in a scratchpad at the end of one message. */
  private grown(prompt: Prompt): Link | undefined {
    const isGrownFrom = growthTest(prompt.messages);
    const parent = this.recent().find(
      (turn) => !turn.continued && isGrownFrom(turn.prompt.messages) && isSameAgent(turn.prompt, prompt),
    );
    return parent && linkTo(parent, prompt);
  }

  private latest({ hints }: Call, prompt: Prompt): Turn | undefined {
    // A client may rebuild its system prompt when it compacts. Within one thread, tools tell it from a title call.
    const isInThread = (turn: Turn): boolean =>
      Boolean(hints.thread && turn.prompt.tools.length && prompt.tools.length);
    const isOwn = (turn: Turn): boolean =>
      turn.call.hints.thread === hints.thread && (isInThread(turn) || isSameAgent(turn.prompt, prompt));
    const ofThread = hints.thread ? this.byThread.get(hints.thread) : undefined;
    return ofThread && isOwn(ofThread) ? ofThread : this.recent().find(isOwn);
  }
}

/** How many blocks of `later` retell `earlier`, for two requests that a user chose to compare. */
export function retoldBlocksOf(earlier: History, later: History): number {
  if (later.startsWith(earlier)) return earlier.length;
  return (overlap(earlier, later) ?? keptWhole(earlier, later))?.retoldBlocks ?? later.length;
}

function linkTo(parent: Turn, { messages }: Prompt): Link {
  return { parent, retoldBlocks: Math.min(parent.prompt.messages.length, messages.length), reset: false };
}

/** A side call or a subagent may quote a conversation, but with its own instructions it does not continue it. */
function isHandedOver(turn: Turn, { hints }: Call, prompt: Prompt): boolean {
  const isSpawned = hints.subagent && hints.thread !== turn.call.hints.thread;
  if (hasSameHead(turn.prompt, prompt)) return false;
  // On another API, a history that lacks the turn's logged reply only happens to ask the same.
  const reply = turn.prompt.api === prompt.api ? [] : turn.call.reply();
  const said = reply.map(({ content }) => content.text).filter(Boolean);
  const isStranger = said.length > 0 && !prompt.messages.some(({ content }) => said.includes(content.text));
  return isSpawned || isStranger || isOtherJob(turn.prompt, prompt);
}

/** A side call, such as a note-taker's, holds the user's question inside a text of its own. */
function isQuoting({ prompt: earlier }: Turn, prompt: Prompt, shared: Overlap): boolean {
  if (quotesReply(earlier.messages, prompt.messages, shared)) return true;
  if (isSameAgent(earlier, prompt) || (earlier.tools.length > 0 && hasSameToolNames(earlier, prompt))) return false;
  const asked = earlier.messages.slice(tailStart(earlier.messages));
  const isKept = ({ content }: Block): boolean =>
    content.kind !== 'text' || prompt.messages.some((block) => block.content === content);
  // One agent's system prompt can change much, but seldom in its first words.
  const [before, after] = [earlier, prompt].map(systemText);
  return (
    earlier.messages.lastReply < 0 && !asked.some(isKept) && before?.slice(0, OPENING) !== after?.slice(0, OPENING)
  );
}

/** Only a capture knows. */
function isOtherLaunch(turn: Turn, { exchange }: Call): boolean {
  const own = exchange.launch?.time;
  const other = turn.call.exchange.launch?.time;
  return own !== undefined && other !== undefined && own !== other;
}

function isRetryOf(turn: Turn, call: Call, prompt: Prompt): boolean {
  const isSame = hasSameHead(turn.prompt, prompt) && turn.prompt.model === prompt.model;
  const isOpen = !turn.continued && turn.call.hints.thread === call.hints.thread;
  return isSame && isOpen && turn.cache.cached > 0 && turn.prompt.messages.length === prompt.messages.length;
}

function askedKey({ content }: Block): Content | string {
  return content.callId ?? content;
}

/** Among turns with the same history: the same thread, then the same agent, then one not yet continued, then the newest. */
function likeliest(turns: Turn[], call: Call, prompt: Prompt): Turn | undefined {
  if (turns.length < 2) return turns[0];
  const traitsOf = (turn: Turn): boolean[] => {
    const [reply] = turn.call.reply();
    return [
      turn.call.hints.thread === call.hints.thread,
      isSameAgent(turn.prompt, prompt),
      turn.prompt.api === prompt.api,
      !turn.continued,
      !reply || prompt.messages.some(({ content }) => content === reply.content),
      modelKey(turn.prompt.model) === modelKey(prompt.model),
    ];
  };
  const rated = turns.map((turn) => ({ turn, traits: traitsOf(turn) }));
  return rated.sort((a, b) => compareTraits(b.traits, a.traits) || b.turn.n - a.turn.n)[0]?.turn;
}

/** Positive if `a` has the first trait in which the two differ. */
function compareTraits(a: boolean[], b: boolean[]): number {
  const first = a.findIndex((trait, i) => trait !== (b[i] ?? false));
  if (first < 0) return 0;
  return a[first] ? 1 : -1;
}
