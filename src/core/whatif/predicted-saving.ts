// What some edits to the code would have saved on a session's traffic.
import { once } from '../base/memoise';
import { inputCost, sumUsd } from '../cache/cost';
import type { Finding } from '../findings/findings';
import type { Placement } from '../model/evidence';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';
import type { RequestRewrite } from './draft';
import { keepingDates, keepingFirstTimes } from './edits/coarse-clock';
import { markingBeforeTail } from './edits/mark-before-tail';
import { splittingPrompts } from './edits/split-prompt';
import { keepingKeys } from './edits/stable-key';
import { steppingWindows } from './edits/step-window';
import { finished, replay, type Replay } from './replay';
import type { Scenario } from './scenario';
import { deferTools } from './scenarios/defer-tools';
import { longerTtl } from './scenarios/longer-ttl';
import { moveToReminder } from './scenarios/move-to-reminder';
import { placeBreakpoints } from './scenarios/place-breakpoints';
import { sortTools } from './scenarios/sort-tools';
import { stableTools } from './scenarios/stable-tools';
import { affectedAgents, trafficOf, type Traffic } from './traffic';

/** A fix, by its id, for one finding. Only a reminder has a placement. */
export interface PlannedEdit {
  finding: Finding;
  fix: { id: string; placement?: Placement };
}

interface Model {
  matches: (fix: PlannedEdit['fix']) => boolean;
  stages: (traffic: Traffic, edits: PlannedEdit[]) => RequestRewrite[];
}

/** In the order in which they are applied together: the text first, then the markers. */
const MODELS: Model[] = [
  byTurns(/^step-window(-at-turns)?$/, (turns) => steppingWindows(turns, false)),
  byTurns(/^step-window-within-limit$/, (turns) => steppingWindows(turns, true)),
  byTurns(/^stable-key/, keepingKeys),
  byTurns(/^date-only$/, keepingDates),
  byTurns(/^once-per-conversation$/, keepingFirstTimes),
  {
    matches: ({ id }) => id === 'split-prompt',
    stages: (traffic, edits) => [splittingPrompts(traffic, findingsOf(edits))],
  },
  { matches: ({ placement }) => placement !== undefined, stages: stagesOf(moveToReminder) },
  byScenario(/^sort/, sortTools),
  byScenario(/^allowed-tools$/, stableTools),
  byScenario(/^defer-tool$/, deferTools),
  byScenario(/^(add-breakpoint.*|mark-(model|system|last-message))$/, placeBreakpoints),
  byTurns(/^mark-before-tail$/, markingBeforeTail),
  byScenario(/^longer-ttl$/, longerTtl),
];

/** The edits for a finding are priced one after another, and share the replay of the traffic as it was sent. */
const trafficFor = once((session: Session) => trafficOf(session));

/** The share of the input's cost that the edits save together. Negative if they cost more, and null for an unknown edit. */
export function predictedSaving(session: Session, edits: PlannedEdit[]): number | null {
  if (!edits.every(({ fix }) => MODELS.some(({ matches }) => matches(fix)))) return null;
  const known = trafficFor(session);
  const traffic = known.turns.length === session.turns().length ? known : trafficOf(session);
  const groups = MODELS.map((model) => ({ model, own: edits.filter(({ fix }) => model.matches(fix)) }));
  const key = JSON.stringify(groups.map(({ own }) => own.map(({ finding, fix }) => [finding.id, fix.placement])));
  const stages = (): RequestRewrite[] =>
    groups.filter(({ own }) => own.length > 0).flatMap(({ model, own }) => model.stages(traffic, own));
  return shareSaved(traffic, finished(replay(traffic)), finished(replay(traffic, key, stages)));
}

function shareSaved({ turns }: Traffic, before: Replay, after: Replay): number | null {
  const inputUsd = sumUsd(turns.map(({ split, price, call }) => (call.failed ? 0 : price && inputCost(split, price))));
  if (inputUsd && before.outcome.usd !== null && after.outcome.usd !== null) {
    return (before.outcome.usd - after.outcome.usd) / inputUsd;
  }
  const weightOf = (result: Replay): number => result.turns.reduce((sum, { weight }) => sum + weight, 0);
  return weightOf(before) ? 1 - weightOf(after) / weightOf(before) : null;
}

function byTurns(ids: RegExp, stage: (turns: Set<Turn>) => RequestRewrite): Model {
  return {
    matches: ({ id }) => ids.test(id),
    stages: (traffic, edits) => [stage(new Set(affectedAgents(traffic, findingsOf(edits)).flat()))],
  };
}

function byScenario(ids: RegExp, scenario: Scenario): Model {
  return { matches: ({ id }) => ids.test(id), stages: stagesOf(scenario) };
}

function stagesOf(scenario: Scenario): Model['stages'] {
  return (traffic, edits) => {
    const placements = Object.fromEntries(edits.map(({ finding, fix }) => [finding.id, fix.placement ?? 'stored']));
    return scenario.plan(traffic, findingsOf(edits), placements)?.stages() ?? [];
  };
}

function findingsOf(edits: PlannedEdit[]): Finding[] {
  return edits.map(({ finding }) => finding);
}
