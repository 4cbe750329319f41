import type { Finding } from '../findings/findings';
import type { Placement } from '../model/evidence';
import type { RequestRewrite } from './draft';
import type { ScenarioId } from './result';
import type { Traffic } from './traffic';

/** Where a fix puts each finding's reminder, by the finding's id. One that is not listed is stored. */
export type Placements = Record<string, Placement>;

export interface Scenario {
  id: ScenarioId;
  title: string;
  /** Whether it is meant for a finding. The replay shows whether it really cures it. */
  treats(finding: Finding): boolean;
  /** The rewrite for some of the findings that it treats. Null where the scenario does not apply. */
  plan(traffic: Traffic, findings: Finding[], placements?: Placements): ScenarioPlan | null;
}

export interface ScenarioPlan {
  /** What it changes, and what it takes for granted. */
  assumes: string;
  /** Names the rewrite, where the scenario and its findings do not, so that others can share its replay. */
  key?: string;
  stages(): RequestRewrite[];
}
