// A replay diagnoses only what its change has touched. Any other miss happens as it did in the log.
import type { Diagnosis } from '../analysis/diagnosis';
import type { Fault } from '../model/fault';
import { hasSameHead } from '../model/prompt';
import type { Simulated, Turn } from '../turns/turn';
import type { Draft } from './draft';

/** A draft, and what the simulator made of it. */
export interface Resent {
  draft: Draft;
  replayed: Simulated;
}

/**
 * The report's diagnosis of a request that lost tokens to a change of text, where the replay has left that request and
 * the earlier one as they were, and the simulator has the same loss. `earlier` is its parent, or else its sibling.
 */
export function keptDiagnosis(request: Resent, earlier: Resent & { replayed: Turn }): Diagnosis | undefined {
  const { turn: logged, retoldBlocks } = request.draft;
  const { cache, rules } = request.replayed;
  if (logged.lost === 0 || !logged.faults.every(isOfText) || rules.engine || logged.call.rendering) return undefined;
  const losesMostAgain = Math.abs(cache.predictedRead - logged.split.read) < logged.lost / 2;
  if (!losesMostAgain || cache.unread) return undefined;
  const isSamePair = earlier.draft.turn === (logged.parent ?? logged.sibling) && retoldBlocks === logged.retoldBlocks;
  if (!isSamePair || !isAsLogged(request) || !isAsLogged(earlier)) return undefined;
  const { verdict, lost, faults, excuse, mismatch, epoch } = logged;
  return {
    verdict,
    lost,
    faults,
    read: undefined,
    excuse,
    sibling: logged.sibling && earlier.replayed,
    mismatch,
    epoch,
  };
}

function isOfText({ layer }: Fault): boolean {
  return layer !== undefined && layer !== 'params';
}

/** The same text and parameters for the same model, with breakpoints in the same places. Their lifetimes may differ. */
function isAsLogged({ draft: { turn: logged }, replayed: { call, prompt, cache } }: Resent): boolean {
  const { writes } = logged.cache;
  return (
    call.exchange === logged.call.exchange &&
    prompt.params === logged.prompt.params &&
    hasSameHead(prompt, logged.prompt) &&
    prompt.messages.length === logged.prompt.messages.length &&
    prompt.messages.startsWith(logged.prompt.messages) &&
    cache.writes.length === writes.length &&
    cache.writes.every(({ index }, i) => index === writes[i]?.index)
  );
}
