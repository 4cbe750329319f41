// Text that the model got in one run, and does not get, or gets late, in another.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import { agentsOf } from '../lineage/agents';
import type { Block } from '../model/block';
import { blocksOf } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { questionOf } from './counterparts';
import type { Gap, OtherVersion } from './gap';
import { isInstruction, RequestText, type Placed } from './request-text';
import { distinctBlocks, headOf, sentencesSent, type Rerun } from './rerun';
import { spoiledResults } from './results';
import { isTime, sentencesIn, sentencesOf, type Sentence } from './sentences';
import { outdatedStates } from './states';
import { toolsOf } from './tools';
import { currentText, wrongValues } from './values';

export const LONGEST_TEXT = 400;

/** The words ahead of a changing value are its label, and may be others, up to this length. */
const LONGEST_LABEL = 30;
/** A few sentences that explain a value may move with it. */
const MOST_MOVED_RULES = 3;

const SUFFIXES: Record<Gap['kind'], string> = {
  absent: '',
  history: '',
  stale: ' (no longer current)',
  withdrawn: ' (no longer holds, but is never taken back)',
  coarser: ' (less precise)',
  edited: ' (has another number)',
  demoted: ' (no longer in the system prompt)',
};

/** Every sentence of the first run that the second does not give the model, as it was and where it was needed. */
export function gapsIn(rerun: Rerun): Gap[] {
  // What a log does not hold cannot be shown to be gone.
  if (rerun.after.some(({ prompt }) => prompt.missing.length > 0)) return [];
  const search = new Search(rerun);
  for (const [turn, repeat] of rerun.pairs) search.inPair(turn, repeat);
  search.inUnpaired();
  const gaps = [...search.gaps, ...wrongValues(search.otherVersions, rerun), ...unasked(rerun)];
  return gaps.filter(({ sentence }) => !sentence.isPointer);
}

/** For a person. Of a sentence whose values are wrong, the first version speaks for the rest. */
export function describeGaps(gaps: Gap[]): string[] {
  const texts = new Map<string, string>();
  for (const { kind, sentence } of gaps) {
    const key = SUFFIXES[kind] ? `${kind} ${sentence.form}` : sentence.shown;
    if (!texts.has(key)) texts.set(key, excerpt(sentence.shown, LONGEST_TEXT) + SUFFIXES[kind]);
  }
  return [...new Set(texts.values())];
}

class Search {
  readonly gaps: Gap[] = [];
  readonly otherVersions: OtherVersion[] = [];
  private readonly knownForms: Set<string>;
  private readonly anywhere: RequestText;
  private readonly agents: Map<Turn, Turn[]>;
  private readonly standing = new Map<Turn[], Set<string>>();
  private readonly spoiledResults: ReturnType<typeof spoiledResults>;
  /** What the second run has had in its messages so far. */
  private readonly heard = new Set<string>();
  private readonly heardBlocks = new Set<string>();

  constructor(private readonly rerun: Rerun) {
    this.knownForms = new Set(sentencesSent(rerun.before).map(({ form }) => form));
    const blocks = distinctBlocks(rerun.after, (prompt) => [...prompt.deferred, ...blocksOf(prompt)]);
    this.anywhere = new RequestText(blocks, this.knownForms);
    this.agents = agentsOf(rerun.before);
    this.spoiledResults = spoiledResults(rerun);
  }

  /** A request must still have all that was written for it, and as much history as it had. */
  inPair(turn: Turn, repeat: Turn): void {
    const blocks = [...repeat.prompt.deferred, ...blocksOf(repeat.prompt)];
    const kept = new Set(blocks.map(({ content }) => content.hash));
    const changed = blocksOf(turn.prompt).filter(({ content }) => !kept.has(content.hash));
    if (changed.length) this.inChanged(turn, repeat, changed, new RequestText(blocks, this.knownForms));
    for (const { content } of [...repeat.prompt.messages.slice(), ...repeat.call.reply()]) {
      if (this.heardBlocks.has(content.hash)) continue;
      this.heardBlocks.add(content.hash);
      for (const { words } of sentencesOf(content)) this.heard.add(words);
    }
  }

  /** Of a request that has no repeat, only what its agent always says can be looked for. */
  inUnpaired(): void {
    const offered = new Set(distinctBlocks(this.rerun.after, toolsOf).map(toolName));
    for (const agent of new Set(this.agents.values())) {
      const turn = agent.find((one) => !this.rerun.pairs.has(one));
      if (!turn) continue;
      const tools = turn.prompt.tools.filter((tool) => offered.has(toolName(tool)));
      const forms = sharedByAll(agent, 'form');
      for (const sentence of sentencesIn([...tools, ...turn.prompt.system])) {
        if (!forms.has(sentence.form) || this.anywhere.find(sentence).length) continue;
        const isThere =
          this.versionIn(this.anywhere, sentence, turn, new Set()).length > 0 ||
          this.anywhere.findReordered(sentence, new Set()).length > 0;
        if (!isThere) this.gaps.push({ kind: 'absent', sentence, turn });
      }
    }
  }

  private inChanged(turn: Turn, repeat: Turn, changed: Block[], text: RequestText): void {
    const inRequest = new Set(sentencesIn(blocksOf(turn.prompt)).map(({ words }) => words));
    const offered = new Set(toolsOf(repeat.prompt).map(toolName));
    // A tool that is gone is missing as a whole.
    const compared = changed.filter((block) => block.content.kind !== 'tool' || offered.has(toolName(block)));
    const current = new Set([...currentText(turn), ...sentencesIn(this.spoiledResults(turn, repeat))]);
    const moved: Sentence[] = [];
    for (const block of compared) {
      for (const sentence of sentencesOf(block.content)) {
        // Replies and tool results may differ between runs, so they count only where this run has had them too.
        const isHistory = !current.has(sentence);
        if (isHistory && (sentence.isReminder || !this.heard.has(sentence.words))) continue;
        const places = text.find(sentence);
        if (places.length) {
          if (isInstruction(block) && !places.some((place) => isInstruction(place.block))) moved.push(sentence);
        } else if (isHistory) {
          this.gaps.push({ kind: 'history', sentence, turn });
        } else {
          this.inOtherShape(sentence, turn, repeat, text, inRequest);
        }
      }
    }
    this.gaps.push(...outdatedStates(turn, text, inRequest), ...this.demotedRules(moved, turn));
  }

  private inOtherShape(sentence: Sentence, turn: Turn, repeat: Turn, text: RequestText, inRequest: Set<string>): void {
    const parts = this.versionIn(text, sentence, turn, inRequest).map((place) => place.sentence);
    if (parts.length) {
      this.otherVersions.push({ sentence, turn, repeat, parts });
      return;
    }
    if (text.findReordered(sentence, inRequest).length) return;
    // A heading may be left out with an empty section.
    if (sentence.isHeading && this.anywhere.find(sentence).length) return;
    this.gaps.push({ kind: 'absent', sentence, turn });
  }

  /** The sentence with other values, or those values under another label. */
  private versionIn(text: RequestText, sentence: Sentence, turn: Turn, taken: Set<string>): Placed[] {
    const version = text.findVersion(sentence, taken);
    const labelEnd = sentence.form.indexOf('‹');
    const isChanging = sentence.values.some(isTime) || !this.standingIn(turn).has(sentence.words);
    if (version.length || labelEnd < 0 || labelEnd > LONGEST_LABEL || !isChanging) return version;
    const relabelled = text.findRun(sentence.form.slice(labelEnd), 'form');
    return relabelled ? [relabelled] : [];
  }

  /** Of the sentences that have left the system prompt, the rules that have nothing to do with the changing text. */
  private demotedRules(moved: Sentence[], turn: Turn): Gap[] {
    const standing = this.standingIn(turn);
    const isStanding = ({ words }: Sentence): boolean => standing.has(words);
    const changing = new Set(moved.filter((sentence) => !isStanding(sentence)).map(({ paragraph }) => paragraph));
    const rules = moved.filter((sentence) => {
      const isRule = sentence.text.length > LONGEST_LABEL && !sentence.isListItem;
      return isRule && isStanding(sentence) && !changing.has(sentence.paragraph);
    });
    return rules.length > MOST_MOVED_RULES ? rules.map((sentence) => ({ kind: 'demoted', sentence, turn })) : [];
  }

  /** The words of the sentences that a turn's agent has in its tools or system prompt on every request. */
  private standingIn(turn: Turn): Set<string> {
    const agent = this.agents.get(turn) ?? [turn];
    const standing = this.standing.get(agent) ?? sharedByAll(agent, 'words');
    this.standing.set(agent, standing);
    return standing;
  }
}

function sharedByAll(agent: Turn[], key: 'words' | 'form'): Set<string> {
  const byHead = new Map(agent.map(({ epoch, prompt }) => [`${epoch.tools} ${epoch.system}`, prompt]));
  let shared: Set<string> | undefined;
  for (const prompt of byHead.values()) {
    const own = headOf(prompt).map((sentence) => sentence[key]);
    shared = new Set(own.filter((words) => shared?.has(words) ?? true));
  }
  return shared ?? new Set();
}

/** A run that asks nothing new and leaves questions out has stopped early. One with other questions is another chat. */
function unasked({ before, after, pairs }: Rerun): Gap[] {
  const repeats = new Set(pairs.values());
  const askedIn = ({ prompt, call }: Turn): Sentence[] => (call.failed ? [] : questionOf(prompt));
  if (after.some((turn) => !repeats.has(turn) && askedIn(turn).length > 0)) return [];
  const asked = new Set(after.flatMap(askedIn).map(({ timeless }) => timeless));
  const gaps: Gap[] = [];
  for (const turn of before.filter((one) => !pairs.has(one))) {
    for (const sentence of askedIn(turn))
      if (!asked.has(sentence.timeless)) gaps.push({ kind: 'absent', sentence, turn });
  }
  return gaps;
}
