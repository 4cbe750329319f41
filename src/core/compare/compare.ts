import { isSameFinding, occurrencesOf, type Finding } from '../findings/findings';
import { gate, holesIn, type Gate } from '../gate/gate';
import type { CauseId } from '../model/evidence';
import type { Source } from '../model/exchange';
import { isRandom } from '../reruns/luck';
import type { MissingText } from '../reruns/missing-text';
import { describeMissingText, missingTextIn } from '../reruns/missing';
import { rerunOf, rerunsByLaunch, type Rerun } from '../reruns/rerun';
import { lintCanOverrule, statusOf, type FindingStatus } from '../reruns/status';
import { missingTools } from '../reruns/tools';
import type { Session } from '../session';
import { isBilled } from '../turns/bill';
import { callsOf, isSearch } from '../turns/tool-calls';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';
import type { ComparedFault, Comparison, RunFigures } from './comparison';
import { faultNotes, launchNote, numberNotes, rerunNotes } from './notes';
import { withoutBills } from './unbilled';

export interface ComparedRun {
  file: string;
  session: Session;
}

/** What lint says of the code that sent the last run. */
export interface Warning {
  cause: CauseId;
  message: string;
  location: Source;
}

type Judgement = Pick<ComparedFault, 'status' | 'message'>;

const JUDGEMENTS: Record<FindingStatus, Judgement> = {
  cured: { status: 'cured', message: 'The last run has requests on which this would show, and none of them has it.' },
  remaining: {
    status: 'remaining',
    message: 'The last run has the same finding under another name, or in another place.',
  },
  'not-reached': {
    status: 'unproven',
    message:
      'The last run lacks cached requests on which this would have shown. It may have stopped early, asked something else, or be too short to cache.',
  },
  'did-not-recur': {
    status: 'unproven',
    message: 'It did not recur, but nothing shows that the text which changed has left the prefix.',
  },
};

const MAY_BE_CHANCE: Judgement = {
  status: 'unproven',
  message: 'It did not recur, but that may be chance. Replay several times into the last log, or use `verify`.',
};
const PARTLY_READ: Judgement = { status: 'unproven', message: 'The last log could be read only in part.' };
const STEPPED: Judgement = {
  status: 'cured',
  message: 'The history is still cut, but rarely, and the requests between two cuts hit.',
};

/** Sets runs side by side, and judges the last against the first. */
export function compareRuns(runs: ComparedRun[], warnings: Warning[] = []): Comparison {
  const isBilledThrough = ({ session }: ComparedRun): boolean =>
    session.turns().every((turn) => turn.call.failed || isBilled(turn));
  const areAllBilled = runs.every(isBilledThrough);
  const analysed = runs.map(({ file, session }) => {
    const turns = areAllBilled ? session.turns() : withoutBills(session);
    return { file, session, turns, gate: gateOf(file, turns) };
  });
  const first = analysed[0];
  const last = analysed.at(-1);
  if (!first || !last || first === last) throw new Error('Give at least two logs to compare.');

  const rerun = rerunOf(first.turns, last.turns, { before: first.session.turns(), after: last.session.turns() });
  const missingText = missingTextIn(rerun);
  const faults = faultsOf(first.gate, last.gate, rerun).map((fault): ComparedFault => {
    if (fault.status !== 'cured') return fault;
    if (holesIn(last.session.skipped).length) return { ...fault, ...PARTLY_READ };
    const warning = warnings.find(({ cause }) => cause === fault.cause && lintCanOverrule(cause));
    return warning ? { ...fault, status: 'unproven', message: stillWarned(warning) } : fault;
  });
  // Two live runs may differ in any number for good reason.
  const isNote = ({ kind }: MissingText): boolean => kind === 'edited';
  const missing = [...missingTools(rerun), ...describeMissingText(missingText.filter((text) => !isNote(text)))];
  const unreached = first.turns.filter((turn) => !turn.call.failed && !rerun.pairs.has(turn)).map(({ n }) => n);
  const breaches = [...holesIn([...first.session.skipped, ...last.session.skipped]), ...last.gate.breaches];
  const isMixed = !areAllBilled && runs.some(({ session }) => session.turns().some(isBilled));
  return {
    version: 1,
    runs: analysed.map(({ file, session, turns }) => figuresOf(file, turns, session.turns())),
    ...causesOf(faults),
    faults,
    missing,
    unreached,
    breaches,
    notes: [
      ...(isMixed ? ['Not every turn has a bill, so all runs are estimated alike, without the cost of replies.'] : []),
      ...analysed.flatMap(({ file, turns }) => launchNote(file, turns)),
      ...numberNotes(missingText.filter(isNote)),
      ...faultNotes(faults, first.gate, last.gate),
      ...rerunNotes(rerun, unreached),
    ],
    passed: faults.every(({ status }) => status === 'cured') && !missing.length && !breaches.length,
  };
}

function gateOf(file: string, turns: Turn[]): Gate {
  if (!turns.length) throw new Error(`${file} has no turns to compare.`);
  try {
    return gate(turns, { allowed: [] });
  } catch (error) {
    throw new Error(`${file}: ${(error as Error).message}`, { cause: error });
  }
}

function faultsOf(before: Gate, after: Gate, rerun: Rerun): ComparedFault[] {
  const old = before.offences.map(({ finding }) => finding);
  const now = after.offences.map(({ finding }) => finding);
  const reruns = rerunsByLaunch(rerun);
  const statusNow = (finding: Finding): FindingStatus =>
    statusOf([{ turns: rerun.before, faults: occurrencesOf(finding, rerun.before) }], reruns);
  const absent = old
    .filter((finding) => !now.some((other) => isSameFinding(finding, other)))
    .map((finding): ComparedFault => {
      const status = statusNow(finding);
      const mayBeChance = status === 'did-not-recur' && isRandom(finding.cause);
      return { ...namesOf(finding), ...(mayBeChance ? MAY_BE_CHANCE : JUDGEMENTS[status]) };
    });
  const present = now.map((finding): ComparedFault => {
    const earlier = old.find((other) => isSameFinding(finding, other));
    if (earlier && statusNow(earlier) === 'cured') return { ...namesOf(finding), ...STEPPED };
    return { ...namesOf(finding), message: finding.message, status: earlier ? 'remaining' : 'introduced' };
  });
  return [...absent, ...present];
}

function stillWarned({ message, location: { file, line } }: Warning): string {
  return `It did not occur in the last run, but lint still warns of ${file}:${line}. ${message}`;
}

function namesOf({ id, cause, title }: Finding): Pick<ComparedFault, 'id' | 'cause' | 'title'> {
  return { id, cause, title };
}

/** A cause is in one list only. Where one of its faults took the place of another, it remains. */
function causesOf(faults: ComparedFault[]): Pick<Comparison, 'cured' | 'remaining' | 'introduced'> {
  const causes = [...new Set(faults.map(({ cause }) => cause))];
  const wholly = (status: ComparedFault['status']): CauseId[] =>
    causes.filter((cause) => faults.every((fault) => fault.cause !== cause || fault.status === status));
  const cured = wholly('cured');
  const introduced = wholly('introduced');
  return { cured, remaining: causes.filter((cause) => ![...cured, ...introduced].includes(cause)), introduced };
}

function figuresOf(file: string, turns: Turn[], asLogged: Turn[]): RunFigures {
  const calls = [...callsOf(turns).values()].flat();
  // A scripted or replayed answer has no usage, and its speed says nothing of a provider.
  const answered = asLogged.filter(({ call }) => call.usage);
  const waits = answered.flatMap(({ call }) => call.exchange.firstByteMs ?? []).sort((a, b) => a - b);
  return {
    file,
    totals: totalsOf(turns),
    firstRequest: Math.round(turns.find(({ call }) => !call.failed)?.split.prompt ?? 0),
    toolSearches: calls.filter(({ name }) => isSearch(name)).length,
    failedToolCalls: calls.filter(({ failed }) => failed).length,
    firstByteMs: waits[Math.floor(waits.length / 2)] ?? null,
  };
}
