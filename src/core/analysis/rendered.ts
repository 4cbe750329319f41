// With a chat template, the text that the engine saw takes the place of what the request alone suggests.
import type { Call } from '../apis/call';
import type { Simulation } from '../cache/simulator';
import { templateRewrote } from '../causes/template-rewrote';
import { unexplained } from '../causes/unexplained';
import type { Changes } from '../diff/changes';
import type { Mismatch } from '../diff/mismatch';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import type { Simulated, Turn } from '../turns/turn';
import type { Judgement } from './verdict';

const OF_TEMPLATE: CauseId[] = ['template-rewrote', 'system-hoisted'];
/** What is named where the request did not change and no template is at hand. */
const GUESSES: CauseId[] = [...OF_TEMPLATE, 'evicted', 'unexplained'];

export function withRenderedRead(cache: Simulation, { rendering, firstPass }: Call): Simulation {
  if (!rendering || rendering.predictedRead === null) return cache;
  // Without a billed read the prediction decides the verdict, which a doubtful one must not do.
  if (rendering.doubt && (firstPass?.read ?? null) === null) return cache;
  return { ...cache, predictedRead: rendering.predictedRead, matched: rendering.predictedRead };
}

export function judgeRendered(
  turn: Simulated,
  earlier: Turn,
  changes: Changes,
  judge: (changes: Changes) => Judgement,
): Judgement {
  const { rendering, firstPass } = turn.call;
  if (!rendering || rendering.doubt) return judge(changes);
  const judgement = judge(rendering.hidesChanges ? { ...changes, rows: [], edits: [] } : changes);
  const { rewrite } = rendering;
  if (judgement.verdict !== 'miss') return judgement;
  if (!rewrite) {
    const isWrongGuess = rendering.isConfirmed && judgement.faults.some(({ cause }) => OF_TEMPLATE.includes(cause));
    const miss = { turn, earlier, changes, read: firstPass?.read ?? 0, isUncovered: false };
    return isWrongGuess ? { ...judgement, faults: unexplained(miss) } : judgement;
  }
  const ofRequest = judgement.faults.filter(({ cause }) => !GUESSES.includes(cause));
  const ofTemplate = templateRewrote(rewrite);
  if (rewrite.isFirst) return { ...judgement, faults: [ofTemplate, ...ofRequest] };
  const first = ofRequest.length ? ofRequest : judgement.faults.slice(0, 1);
  return { ...judgement, faults: [...first, ofTemplate] };
}

/** Where the template caused a miss, the first mismatch is the one in the rendered text. */
export function renderedMismatch(call: Call, faults: Fault[]): Mismatch | undefined {
  const rewrite = call.rendering?.rewrite;
  if (!rewrite || !faults[0]?.templateLine) return undefined;
  const { layer, path, before, after } = rewrite;
  return { layer, path: path ?? layer, offset: null, before, after };
}
