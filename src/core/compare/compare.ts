import { excerpt } from '../base/format';
import { strikesOf, type Finding } from '../findings/findings';
import { gate, holesIn, type Gate } from '../gate/gate';
import type { CauseId } from '../model/evidence';
import type { Source } from '../model/exchange';
import { stoppedClocks } from '../reruns/clocks';
import { codeChange } from '../reruns/luck';
import { missingOffers, missingSentences, missingTools, rerunOf, type Rerun } from '../reruns/missing';
import { otherNumbers, type OtherNumber } from '../reruns/numbers';
import { heedsLint, proofOf, type Proof } from '../reruns/proof';
import { superseded } from '../reruns/superseded';
import type { Session } from '../session';
import { isBilled } from '../turns/bill';
import { callsOf, isSearch } from '../turns/tool-calls';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';
import type { ComparedFault, Comparison, RunFigures } from './comparison';
import { faultNotes, launchNote, LONGEST_TEXT, numberNotes, rerunNotes } from './notes';
import { isCutInSteps } from './steps';
import { withoutBills } from './unbilled';

export interface Run {
  file: string;
  session: Session;
}

/** What lint says of the code that sent the last run. */
export interface Warning {
  cause: CauseId;
  message: string;
  location: Source;
}

const PROOFS: Record<Proof, Pick<ComparedFault, 'status' | 'message'>> = {
  gone: { status: 'cured', message: 'The last run has requests on which this would show, and none of them has it.' },
  held: {
    status: 'cured',
    message: 'The value is still in the prefix, but now holds still. So the model no longer sees it change.',
  },
  edited: {
    status: 'cured',
    message: 'The code has changed, and the last run shows the effect: a sorted order, or a choice that now holds.',
  },
  outlasted: {
    status: 'cured',
    message: 'It struck so often in the first run that a run this long without it is hardly luck.',
  },
  'may-be-luck': {
    status: 'unproven',
    message:
      'It did not strike in the last run, but that may be luck. Replay several times into the last log. If the fault is an order, sorting it is proof too.',
  },
  'same-code': {
    status: 'unproven',
    message: 'The code and the command are the same as in the first run, so the last run may only have been lucky.',
  },
  'still-in-prefix': {
    status: 'unproven',
    message: 'The text is still in the prefix. It did not change in the last run, but nothing keeps it from changing.',
  },
  'moved-in-prefix': {
    status: 'remaining',
    message: 'The text has moved to another place in the prefix, where it still changes.',
  },
  'left-recording': {
    status: 'unproven',
    message: 'The last run never sent some of the requests that had this fault. Replay the whole conversation.',
  },
  'never-sent': {
    status: 'unproven',
    message: 'The text that used to change is in no request of the last run, so nothing shows where it now goes.',
  },
  'not-reached': {
    status: 'unproven',
    message:
      'The last run has no cached request on which this would have shown. It may have stopped early, asked something else, or be too short to cache.',
  },
};

const PARTLY_READ = { status: 'unproven', message: 'The last log could be read only in part.' } as const;
const STEPPED = {
  status: 'cured',
  message: 'The history is still cut, but rarely, and the requests between two cuts hit.',
} as const;

/** Sets runs side by side, and judges the last against the first. */
export function compareRuns(runs: Run[], warnings: Warning[] = []): Comparison {
  const isBilledThrough = ({ session }: Run): boolean => session.turns().every((t) => t.call.failed || isBilled(t));
  const isAlike = runs.every(isBilledThrough);
  const analysed = runs.map(({ file, session }) => {
    const turns = isAlike ? session.turns() : withoutBills(session);
    return { file, session, turns, gate: gateOf(file, turns) };
  });
  const [first, last] = [analysed[0], analysed.at(-1)];
  if (!first || !last || first === last) throw new Error('Give at least two logs to compare.');

  const rerun = rerunOf(first.turns, last.turns, last.session.turns());
  const numbers = otherNumbers(rerun);
  const faults = faultsOf(first.gate, last.gate, rerun).map((fault): ComparedFault => {
    if (fault.status !== 'cured') return fault;
    if (holesIn(last.session.skipped).length) return { ...fault, ...PARTLY_READ };
    const warning = warnings.find(({ cause }) => cause === fault.cause && heedsLint(cause));
    return warning ? { ...fault, status: 'unproven', message: stillWarned(warning) } : fault;
  });
  const missing = missingIn(rerun, numbers);
  const unreached = first.turns.filter((turn) => !turn.call.failed && !rerun.pairs.has(turn)).map(({ n }) => n);
  const breaches = [...holesIn([...first.session.skipped, ...last.session.skipped]), ...last.gate.breaches];
  const isMixed = !isAlike && runs.some(({ session }) => session.turns().some(isBilled));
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
      ...numberNotes(numbers),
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
  const [old, now] = [before.offences.map(({ finding }) => finding), after.offences.map(({ finding }) => finding)];
  const isSame = (a: Finding, b: Finding): boolean => a.faults.some((id) => b.faults.includes(id));
  const absent = old
    .filter((finding) => !now.some((other) => isSame(finding, other)))
    .map((finding) => ({ ...namesOf(finding), ...PROOFS[proofOf(strikesOf(finding, rerun.before), rerun)] }));
  const present = now.map((finding): ComparedFault => {
    const earlier = old.find((other) => isSame(finding, other));
    const isEdited = earlier && codeChange(strikesOf(earlier, rerun.before), rerun.after) !== 'same';
    if (isEdited && isCutInSteps(earlier, finding, rerun.after)) return { ...namesOf(finding), ...STEPPED };
    return { ...namesOf(finding), message: finding.message, status: earlier ? 'remaining' : 'introduced' };
  });
  return [...absent, ...present];
}

function missingIn(rerun: Rerun, numbers: OtherNumber[]): string[] {
  const strikes = rerun.before.flatMap((turn) => turn.faults.map((fault) => ({ turn, fault })));
  const texts = [
    ...missingTools(rerun).map((name) => `Tool ${excerpt(name)}`),
    ...missingOffers(rerun).map(
      ({ tool, parameter, choice }) =>
        `Tool ${excerpt(tool)}: ${excerpt(parameter)}${choice === undefined ? '' : ` = ${excerpt(choice)}`}`,
    ),
    ...missingSentences(rerun).map(({ shown }) => excerpt(shown, LONGEST_TEXT)),
    ...[...stoppedClocks(rerun.before, rerun.after), ...superseded(strikes, rerun.pairs)].map(
      ({ shown }) => `${excerpt(shown, LONGEST_TEXT)} (no longer current)`,
    ),
    ...numbers
      .filter(({ how }) => how === 'frozen')
      .map(({ after }) => `${excerpt(after.shown, LONGEST_TEXT)} (no longer changes)`),
  ];
  return [...new Set(texts)];
}

function stillWarned({ message, location: { file, line } }: Warning): string {
  return `It did not strike in the last run, but lint still warns of ${file}:${line}. ${message}`;
}

function namesOf({ id, cause, title }: Finding): Pick<ComparedFault, 'id' | 'cause' | 'title'> {
  return { id, cause, title };
}

/** A cause is in one list only. Where one of its faults took the place of another, it remains. */
function causesOf(faults: ComparedFault[]): Pick<Comparison, 'cured' | 'remaining' | 'introduced'> {
  const causes = [...new Set(faults.map(({ cause }) => cause))];
  const wholly = (status: ComparedFault['status']): CauseId[] =>
    causes.filter((cause) => faults.every((fault) => fault.cause !== cause || fault.status === status));
  const [cured, introduced] = [wholly('cured'), wholly('introduced')];
  return { cured, remaining: causes.filter((cause) => ![...cured, ...introduced].includes(cause)), introduced };
}

function figuresOf(file: string, turns: Turn[], asLogged: Turn[]): RunFigures {
  const calls = [...callsOf(turns).values()].flat();
  // A scripted or replayed answer has no usage, and its speed says nothing of a provider.
  const waits = asLogged.flatMap(({ call }) => (call.usage && call.exchange.firstByteMs) ?? []).sort((a, b) => a - b);
  return {
    file,
    totals: totalsOf(turns),
    firstRequest: Math.round(turns.find(({ call }) => !call.failed)?.split.prompt ?? 0),
    toolSearches: calls.filter(({ name }) => isSearch(name)).length,
    failedToolCalls: calls.filter(({ failed }) => failed).length,
    firstByteMs: waits[Math.floor(waits.length / 2)] ?? null,
  };
}
