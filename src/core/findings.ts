import { toolName } from './apis/message';
import { sumUsd } from './cache/cost';
import { CURES } from './causes/cures';
import type { Fault } from './causes/fault';
import type { CauseId, Evidence, TextChange } from './evidence';
import type { Source } from './exchange';
import { laterRuns, type Fixed } from './fixed';
import { systemText } from './lineage/purpose';
import { basisOf, type Basis } from './totals';
import type { Turn } from './turn';

/** One fault, however often it struck. */
export interface Finding {
  /** Stays the same as the log grows. */
  id: string;
  cause: CauseId;
  title: string;
  message: string;
  cure: string;
  turns: number[];
  lost: number;
  wastedUsd: number | null;
  basis: Basis;
  /** Another fault always came first and bears the cost. This one will cost once that one is mended. */
  hidden: boolean;
  fixed: Fixed | null;
  evidence: Evidence;
}

const LONGEST_VALUE = 4000;

/** Told by their user agent, or in a log without headers by how their system prompt starts. */
const CLIENTS: [name: string, pattern: RegExp][] = [
  ['Claude Code', /^(claude-cli\/|x-anthropic-billing-header|You are Claude Code|You are a Claude agent, built on)/],
  ['Codex', /^(codex[_-]|You are Codex)/],
  ['Gemini CLI', /^(GeminiCLI|You are Gemini CLI)/],
  ['OpenCode', /^(opencode\/|You are OpenCode)/i],
];

/** Costliest first. */
export function findingsOf(turns: Turn[]): Finding[] {
  const groups = new Map<string, { turn: Turn; fault: Fault }[]>();
  for (const turn of turns.filter(({ lost }) => lost > 0)) {
    for (const fault of turn.faults) {
      const id = findingId(fault);
      if (!groups.has(id)) groups.set(id, []);
      groups.get(id)?.push({ turn, fault });
    }
  }
  const fixedIn = laterRuns(turns);
  const findings = [...groups].flatMap(([id, strikes]): Finding[] => {
    const caused = strikes.filter(({ turn, fault }) => turn.faults[0] === fault);
    const example = caused[0] ?? strikes[0];
    if (!example) return [];
    const { cause, title, message, layer = null, change, tools, param } = example.fault;
    const { api, model } = example.turn.prompt;
    const struck = strikes.map(({ turn }) => turn);
    return [
      {
        id,
        cause,
        title,
        message,
        cure: CURES[cause],
        turns: struck.map(({ n }) => n),
        lost: caused.reduce((sum, { turn }) => sum + turn.lost, 0),
        wastedUsd: sumUsd(caused.map(({ turn }) => turn.wastedUsd)),
        basis: basisOf(struck),
        hidden: caused.length === 0,
        fixed: fixedIn(cause, struck),
        evidence: {
          cause,
          api,
          model,
          layer,
          change: change && bounded(change),
          tools,
          param,
          sentFrom: sendersOf(struck),
          agent: agentOf(example.turn),
        },
      },
    ];
  });
  const weight = ({ wastedUsd, lost }: Finding): number => wastedUsd ?? lost * Number.EPSILON;
  return findings.sort((a, b) => weight(b) - weight(a) || b.lost - a.lost);
}

export function findingId({ cause, key }: Fault): string {
  return `${cause} ${key}`;
}

function sendersOf(turns: Turn[]): Source[] | undefined {
  const lines = turns.flatMap(({ call }) => call.exchange.sentFrom ?? []);
  const distinct = [...new Map(lines.map((line) => [`${line.file}:${line.line}`, line])).values()];
  return distinct.length ? distinct : undefined;
}

function agentOf({ prompt, call }: Turn): Evidence['agent'] {
  const system = systemText(prompt).slice(0, 1000);
  const agent = call.exchange.headers?.['user-agent'] ?? '';
  const client =
    CLIENTS.find(([, pattern]) => pattern.test(agent) || pattern.test(system))?.[0] ??
    (prompt.missing.length ? 'a client that keeps its own log' : undefined);
  return { client, system, tools: prompt.tools.slice(0, 50).map(toolName) };
}

/** A changed value can be a whole tool result, and its start is enough to look for. */
function bounded(change: TextChange): TextChange {
  return { ...change, before: change.before.slice(0, LONGEST_VALUE), after: change.after.slice(0, LONGEST_VALUE) };
}
