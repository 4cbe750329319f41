import { toolName } from '../apis/message';
import { sumUsd } from '../cache/cost';
import { clientCure, clientOf } from '../causes/clients';
import { agentsOf } from '../lineage/agents';
import { systemText } from '../lineage/purpose';
import type { CauseId, Evidence, TextChange } from '../model/evidence';
import type { Source } from '../model/exchange';
import { faultId, type Fault } from '../model/fault';
import { trailingHarm } from '../reminders/advice';
import { canMoveToReminder, type FaultInTurn } from '../reminders/occurrences';
import { basisOf, type Basis } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { sumWastedSeconds } from '../turns/waiting';
import { cureOf } from './cures';
import { laterRuns, type Fixed } from './fixed';
import { repeatedParts } from './repeated-parts';
import { joinRepeats } from './repeats';

/** One fault, however often it occurred. */
export interface Finding {
  /** Stays the same as the log grows. */
  id: string;
  /** The ids of the faults that it stands for. */
  faults: string[];
  cause: CauseId;
  title: string;
  message: string;
  cure: string;
  /** The client that sent the requests, such as Claude Code, where its code is not the user's. */
  client: string | null;
  turns: number[];
  lost: number;
  /** Tokens that were written at a higher price and never read. */
  unreadWrite: number;
  wastedUsd: number | null;
  /** The waiting that hits would have saved, where an engine gave its timings. */
  wastedSeconds: number | null;
  basis: Basis;
  /** Another fault always came first and bears the cost. This one will cost once that one is mended. */
  hidden: boolean;
  /** A sound program can have it too, so it fails no check. */
  isAdvisory: boolean;
  fixed: Fixed | null;
  /** The line of the chat template behind it. */
  templateLine?: Source;
  evidence: Evidence;
}

const LONGEST_VALUE = 4000;

/** Costliest first. */
export function findingsOf(turns: Turn[]): Finding[] {
  const byId = new Map<string, FaultInTurn[]>();
  for (const turn of turns.filter(({ lost, verdict }) => lost > 0 || verdict !== 'uncached')) {
    for (const fault of turn.faults) {
      const id = faultId(fault);
      const group = byId.get(id) ?? [];
      group.push({ turn, fault });
      byId.set(id, group);
    }
  }
  if (!byId.size) return [];
  const agents = agentsOf(turns);
  const fixedIn = laterRuns(turns);
  const findings = joinRepeats([...byId.values()], agents).flatMap((all): Finding[] => {
    const caused = all.filter(({ turn, fault }) => turn.faults[0] === fault);
    const occurrences = [
      ...new Map(all.toReversed().map((occurrence) => [occurrence.turn, occurrence])).values(),
    ].reverse();
    const example = exampleOf(caused, all);
    if (!example || !all[0]) return [];
    const { cause, title, message, layer = null, change, tools, param } = example.fault;
    const { api, model } = example.turn.prompt;
    const affected = occurrences.map(({ turn }) => turn);
    const agent = agents.get(example.turn) ?? affected;
    const reminder = canMoveToReminder(example.fault) ? { trailingHarm: trailingHarm(agent) } : undefined;
    const client = clientOf(example.turn);
    return [
      {
        id: faultId(all[0].fault),
        faults: [...new Set(all.map(({ fault }) => faultId(fault)))],
        cause,
        title,
        message,
        cure: (client && clientCure(client, example.fault)) ?? cureOf(example.fault, example.turn),
        client: client?.name ?? null,
        turns: affected.map(({ n }) => n),
        lost: caused.reduce((sum, { turn }) => sum + turn.lost, 0),
        unreadWrite: caused.reduce((sum, { turn }) => sum + turn.unreadWrite, 0),
        wastedUsd: sumUsd(caused.map(({ turn }) => turn.wastedUsd)),
        wastedSeconds: sumWastedSeconds(caused.map(({ turn }) => turn)),
        basis: basisOf(affected),
        hidden: caused.length === 0,
        isAdvisory: all.every(({ fault }) => fault.isAdvisory),
        fixed: fixedIn(cause, occurrences),
        templateLine: example.fault.templateLine,
        evidence: {
          cause,
          api,
          model,
          layer,
          change: change && bounded(change),
          tools: tools && [...new Set([...tools, ...all.flatMap(({ fault }) => fault.tools ?? [])])],
          param,
          sentFrom: sendersOf(affected),
          stacks: stacksOf(affected),
          repeats: repeatedParts(affected),
          reminder,
          agent: agentOf(example.turn, client?.name),
        },
      },
    ];
  });
  const weight = ({ wastedUsd, wastedSeconds, lost }: Finding): number =>
    wastedUsd ?? (wastedSeconds ?? lost) * Number.EPSILON;
  return findings.sort((a, b) => weight(b) - weight(a) || b.lost - a.lost || Number(a.hidden) - Number(b.hidden));
}

/** Whether two findings, of different runs, stand for one fault. */
export function isSameFinding(a: Finding, b: Finding): boolean {
  return a.faults.some((id) => b.faults.includes(id));
}

/** The faults of a turn that belong to a finding. */
export function faultsIn(finding: Finding, turn: Turn | undefined): Fault[] {
  return turn?.faults.filter((fault) => finding.faults.includes(faultId(fault))) ?? [];
}

/** The occurrences of a finding, one for each turn. */
export function occurrencesOf(finding: Finding, turns: Turn[]): FaultInTurn[] {
  return finding.turns.flatMap((n) => {
    const turn = turns[n - 1];
    const [fault] = faultsIn(finding, turn);
    return turn && fault ? { turn, fault } : [];
  });
}

/** The occurrence that speaks for a finding. A number or an order that changes in a changing section is only part of it. */
function exampleOf(caused: FaultInTurn[], all: FaultInTurn[]): FaultInTurn | undefined {
  const ranked = [...caused, ...all];
  const inSection = all.filter(({ fault }) => fault.cause === 'system-changed');
  // A sentence that is worded otherwise once in a while is still a changing value.
  const isSection = new Set(inSection.map(({ turn }) => turn)).size * 3 >= new Set(all.map(({ turn }) => turn)).size;
  return ranked.find(({ fault }) => (fault.cause === 'system-changed') === isSection) ?? ranked[0];
}

export function sendersOf(turns: Turn[]): Source[] | undefined {
  const lines = turns.flatMap(({ call }) => call.exchange.sentFrom ?? []);
  const distinct = [...new Map(lines.map((line) => [`${line.file}:${line.line}`, line])).values()];
  return distinct.length ? distinct : undefined;
}

export function stacksOf(turns: Turn[]): Source[][] | undefined {
  const distinct = new Map<string, Source[]>();
  for (const { call } of turns) {
    const { stack } = call.exchange;
    if (stack) distinct.set(JSON.stringify(stack), stack);
  }
  return distinct.size ? [...distinct.values()] : undefined;
}

export function agentOf({ prompt }: Turn, client: string | undefined): Evidence['agent'] {
  return { client, system: systemText(prompt).slice(0, 1000), tools: prompt.tools.slice(0, 50).map(toolName) };
}

/** A changed value can be a whole tool result, and its start is enough to look for. */
function bounded(change: TextChange): TextChange {
  return { ...change, before: change.before.slice(0, LONGEST_VALUE), after: change.after.slice(0, LONGEST_VALUE) };
}
