// Tells a stale value from one that differs between two runs for good reason, as a new id does.
import { groupBy } from '../base/group';
import { once } from '../base/memoise';
import type { Turn } from '../turns/turn';
import { isCoarser, isRunning, staleReadings, type Reading } from './clocks';
import { isAsking, newestOf } from './counterparts';
import type { MissingText, OtherVersion } from './missing-text';
import { headOf, writtenByCode, type Rerun } from './rerun';
import { isTime, type Sentence, type SentenceValue } from './sentences';

/** What the program wrote for this very request, as against its history. */
export const currentText = once((turn: Turn): Sentence[] => {
  const { prompt, parent, faults } = turn;
  // A notice such as "5 messages removed" is about the history, and goes with it.
  const isTrimmed = faults.some(({ cause }) => cause === 'history-trimmed');
  const inherited = new Set(parent?.prompt.messages.slice().map(({ content }) => content));
  const rewritten = isTrimmed ? [] : prompt.messages.slice().filter(({ content }) => !inherited.has(content));
  const blocks = new Set([...rewritten, ...newestOf(prompt)]);
  return [...headOf(prompt), ...[...blocks].flatMap(writtenByCode)];
});

/** Those of the differing values that do not give the model what is current. */
export function wrongValues(versions: OtherVersion[], rerun: Rerun): MissingText[] {
  const byForm = groupBy(versions, ({ sentence }) => sentence.form);
  const readings = new Map<string, Reading[]>([...byForm.keys()].map((form) => [form, []]));
  for (const turn of rerun.before) {
    for (const sentence of currentText(turn)) readings.get(sentence.form)?.push({ turn, sentence });
  }
  return [...byForm].flatMap(([form, group]) => wrongInForm(group, readings.get(form) ?? [], rerun));
}

/** `readings` are all the versions of one sentence in the earlier run. */
function wrongInForm(versions: OtherVersion[], readings: Reading[], rerun: Rerun): MissingText[] {
  const asMissing = (kind: MissingText['kind'], some: OtherVersion[]): MissingText[] =>
    some.map(({ sentence, turn }) => ({ kind, sentence, turn }));
  const isNumber = ({ kind }: SentenceValue): boolean => kind === 'counter';
  const isId = ({ kind }: SentenceValue): boolean => kind === 'id' || kind === 'signed link';
  const coarser = versions.filter(isCoarser);
  // A running clock may wait for the user's turn. Any other time, such as that of an appointment, may not.
  const staleTimes = isRunning(readings)
    ? staleReadings(
        versions.filter(({ turn }) => isAsking(turn)),
        readings,
        rerun,
      )
    : fromOtherRequests(differing(versions, isTime), readings, isTime);
  const staleIds = fromOtherRequests(differing(versions, isId), readings, isId);

  const numbers = differing(versions, isNumber).filter((version) => !isUnreportedUsage(version, rerun));
  const sent = new Set(readings.map(({ sentence }) => textOf([sentence], isNumber)));
  const received = new Set(numbers.map(({ parts }) => textOf(parts, isNumber)));
  const isFrozen = received.size === 1 && new Set(numbers.map(({ sentence }) => textOf([sentence], isNumber))).size > 1;
  const staleNumbers = isFrozen ? numbers : fromOtherRequests(numbers, readings, isNumber);
  const edited = sent.size === 1 && received.size === 1 ? numbers : [];
  return [
    ...asMissing('coarser', coarser),
    ...asMissing('stale', [...staleTimes, ...staleIds, ...staleNumbers]),
    ...asMissing('edited', edited),
  ];
}

function differing(versions: OtherVersion[], isOfKind: (value: SentenceValue) => boolean): OtherVersion[] {
  return versions.filter(({ sentence, parts }) => {
    const received = parts.flatMap(({ values }) => values.filter(isOfKind).map(({ text }) => text));
    return sentence.values.filter(isOfKind).some(({ text }) => !received.includes(text));
  });
}

/**
 * Where the later run has only values that the earlier one had too, the two runs compute the same, and a value in the
 * wrong request is stale. A value that the earlier run never had shows that it varies from run to run.
 */
function fromOtherRequests(
  versions: OtherVersion[],
  readings: Reading[],
  isOfKind: (value: SentenceValue) => boolean,
): OtherVersion[] {
  const sent = new Set(readings.map(({ sentence }) => textOf([sentence], isOfKind)));
  return versions.every(({ parts }) => sent.has(textOf(parts, isOfKind))) ? versions : [];
}

function isUnreportedUsage({ parts }: OtherVersion, { lacksUsage }: Rerun): boolean {
  const isZero = ({ kind, text }: SentenceValue): boolean => kind === 'counter' && !/[1-9]/.test(text);
  return lacksUsage && parts.some(({ values }) => values.some(isZero));
}

function textOf(sentences: Sentence[], isOfKind: (value: SentenceValue) => boolean): string {
  const values = [...new Set(sentences)].flatMap((sentence) => sentence.values.filter(isOfKind));
  return values.map(({ text }) => text).join(' ');
}
