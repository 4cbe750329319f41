// Looks for what the unexplained misses of one model have in common, and its hits lack.
import { count, plural } from '../base/format';
import { groupBy } from '../base/group';
import { scopeOf } from '../cache/scope';
import type { Trait } from '../causes/trait';
import { traitsOf } from '../causes/traits';
import { describeShortfall } from '../causes/unexplained';
import type { Fault } from '../model/fault';
import { isBilled } from '../turns/bill';
import type { Revise, Turn } from '../turns/turn';
import { LEAST_SHARED } from './sibling-entry';

/** A suspect is named if at least this share of the requests that have it miss. */
const LEAST_MISS_RATE = 0.6;
/** Any other trait must be this much more common among the misses than among the hits, with this many of each. */
const CONTRAST = { share: 0.4, requests: 2 };
/** This many misses in a row, with no hit, are no bad luck. */
const NEVER = 3;

/** A request that could have read an entry. */
interface Chance {
  turn: Turn;
  earlier: Turn;
  traits: Map<string, Trait>;
}

interface Pattern {
  what: string;
  misses: Chance[];
  hits: number;
}

export function reviewPatterns(turns: Turn[], revise: Revise): void {
  if (!turns.some(isUnexplained)) return;
  for (const alike of groupBy(turns.filter(isBilled), ({ call }) => scopeOf(call)).values()) {
    let misses = chancesOf(alike.filter(isUnexplained), turns);
    if (!misses.length) continue;
    const hits = chancesOf(alike.filter(isHit), turns);
    const hitsByTrait = byTrait(hits);
    const total = misses.length;
    const isNeverRead = total >= NEVER && alike.every(({ split }) => split.read === 0 && split.written === 0);
    for (;;) {
      const patterns = [...byTrait(misses)].map(([what, own]) => ({
        what,
        misses: own,
        hits: hitsByTrait.get(what)?.length ?? 0,
      }));
      const pattern = bestOf(patterns, misses.length, hits.length);
      if (!pattern) break;
      const counts = describePattern(pattern, total, hits.length);
      for (const miss of pattern.misses) revise(miss.turn, { faults: withPattern(miss, pattern, counts) });
      misses = misses.filter(({ traits }) => !traits.has(pattern.what));
    }
    if (isNeverRead) for (const miss of misses) revise(miss.turn, { faults: neverRead(miss, total) });
  }
}

function isUnexplained({ faults }: Turn): boolean {
  return faults[0]?.cause === 'unexplained';
}

function isHit({ verdict, lost, cache, split }: Turn): boolean {
  return verdict === 'hit' || (verdict === 'first' && !lost && split.read > 0 && cache.predictedRead >= LEAST_SHARED);
}

function chancesOf(turns: Turn[], all: Turn[]): Chance[] {
  const chances: Chance[] = [];
  for (const turn of turns) {
    const earlier = turn.parent ?? all[(turn.cache.entry?.writer.n ?? 0) - 1];
    if (!earlier) continue;
    chances.push({ turn, earlier, traits: new Map(traitsOf(turn, earlier).map((trait) => [trait.what, trait])) });
  }
  return chances;
}

function byTrait(chances: Chance[]): Map<string, Chance[]> {
  const groups = new Map<string, Chance[]>();
  for (const chance of chances) {
    for (const what of chance.traits.keys()) {
      const group = groups.get(what) ?? [];
      group.push(chance);
      groups.set(what, group);
    }
  }
  return groups;
}

/** The first suspect that fits, or else the trait that best tells the misses from the hits. */
function bestOf(patterns: Pattern[], allMisses: number, allHits: number): Pattern | undefined {
  const suspect = patterns.find((pattern) => fitsAsSuspect(pattern, allMisses, allHits));
  if (suspect || allHits < CONTRAST.requests) return suspect;
  const contrastOf = ({ misses, hits }: Pattern): number => misses.length / allMisses - hits / allHits;
  return patterns
    .filter((pattern) => pattern.misses.length >= CONTRAST.requests && contrastOf(pattern) >= CONTRAST.share)
    .sort((a, b) => contrastOf(b) - contrastOf(a))[0];
}

function fitsAsSuspect({ what, misses, hits }: Pattern, allMisses: number, allHits: number): boolean {
  const [first] = misses;
  if (!first?.traits.get(what)?.isSuspect) return false;
  const missRate = misses.length / (misses.length + hits);
  if (missRate < LEAST_MISS_RATE) return false;
  const otherMisses = allMisses - misses.length;
  const others = otherMisses + allHits - hits;
  // With nothing to compare, one miss within a conversation shows nothing.
  if (!others) return misses.length > 1 || !first.turn.parent;
  return otherMisses / others <= missRate / 2;
}

function describePattern({ what, misses, hits }: Pattern, allMisses: number, allHits: number): string {
  const amongHits = allHits
    ? `against ${count(hits)} of ${plural(allHits, 'hit')}`
    : 'and there is no hit to compare with';
  return `Of such misses, ${count(misses.length)} of ${count(allMisses)} ${what}, ${amongHits}.`;
}

function withPattern({ turn, earlier, traits }: Chance, { what, misses }: Pattern, counts: string): Fault[] {
  const trait = traits.get(what);
  const message = `${describeShortfall({ turn, earlier, read: turn.split.read })}. ${counts}${trait?.meaning ? ` ${trait.meaning}` : ''}`;
  return turn.faults.map((fault, i) => {
    if (i > 0) return fault;
    if (!trait?.fault) return { ...fault, key: what, message, cure: trait?.cure };
    // One miss may be chance.
    const isAdvisory = trait.fault.isAdvisory === true || misses.length === 1;
    return { ...fault, ...trait.fault, message, cure: trait.cure, isAdvisory };
  });
}

function neverRead({ turn, earlier }: Chance, misses: number): Fault[] {
  const counts = `None of the ${count(misses)} requests that repeat a prompt read or wrote anything, so this endpoint seems to cache nothing.`;
  const message = `${describeShortfall({ turn, earlier, read: 0 })}. ${counts}`;
  const check =
    'Check that this model has a cache at this host, and that no gateway leaves its counts out of the usage.';
  return turn.faults.map((fault, i) => (i > 0 ? fault : { ...fault, message, cure: fault.cure ?? check }));
}
