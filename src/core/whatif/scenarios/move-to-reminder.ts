import { historyEdits } from '../../causes/history';
import { TOO_LONG_TO_STORE } from '../../causes/reminder-dropped';
import { AHEAD_OF_A_DOCUMENT } from '../../causes/separate-requests';
import type { PromptEdit } from '../../diff/changes';
import type { Finding } from '../../findings/findings';
import type { Placement } from '../../model/evidence';
import type { Turn } from '../../turns/turn';
import { changesFrom, reminder, type RequestRewrite } from '../draft';
import { headFixer } from '../fixed-head';
import { lifting, type Lift } from '../lift';
import { appended, patching, undone } from '../patches';
import type { Scenario } from '../scenario';
import { affectedAgents, affectedTurns, type Traffic } from '../traffic';

const CAUSES = ['dynamic-value', 'system-changed', 'tool-edited', 'reminder-dropped'];

const ASSUMES: Record<Placement, string> = {
  stored:
    'A stored reminder carries a sentence or section when it has changed, and a clock when the user speaks. ' +
    'It stays in the history and is paid for.',
  trailing: 'A trailing reminder ends each request, after the last breakpoint, and is paid for in full every time.',
};

export const moveToReminder: Scenario = {
  id: 'move-to-reminder',
  title: 'Move what changes into reminders',
  treats({ id, cause, evidence: { change } }) {
    // A change that only the provider reported has no text to move.
    if (!CAUSES.includes(cause) || !change) return false;
    // A long text is mended by putting it elsewhere, and not by storing it.
    return cause === 'reminder-dropped' ? change.before.length < TOO_LONG_TO_STORE : !id.endsWith(AHEAD_OF_A_DOCUMENT);
  },
  plan(traffic, findings, placements = {}) {
    if (!findings.length) return null;
    const inHead = findings.filter(({ evidence }) => evidence.layer !== 'messages');
    const lifts = new Map<Turn, Lift>();
    const used = new Set<Placement>(inHead.length < findings.length ? ['stored'] : []);
    for (const agent of affectedAgents(traffic, inHead)) {
      // One function lifts all of an agent's text, so its costliest finding decides the placement.
      const members = new Set(agent.map(({ n }) => n));
      const first = inHead.find(({ turns }) => turns.some((n) => members.has(n)));
      const placement = (first && placements[first.id]) ?? 'stored';
      const lift = { fix: headFixer(agent, inHead, traffic), placement };
      for (const turn of agent) lifts.set(turn, lift);
      used.add(placement);
    }
    return {
      assumes: [
        ...[...used].map((placement) => ASSUMES[placement]),
        'The replay assumes that the model answers as it did.',
      ].join(' '),
      stages: () => [keepHistory(traffic, findings), ...lifting(traffic.store, lifts)],
    };
  },
};

/** Stores the reminders that were dropped, and leaves a value in the history as it was first sent. */
function keepHistory({ store }: Traffic, findings: Finding[]): RequestRewrite {
  const dropped = affectedTurns(findings.filter(({ cause }) => cause === 'reminder-dropped'));
  const changed = affectedTurns(
    findings.filter(({ cause, evidence }) => cause !== 'reminder-dropped' && evidence.layer !== 'system'),
  );
  return patching((input, kept) => {
    const { turn, parent } = input;
    if (!parent || !(dropped.has(turn.n) || changed.has(turn.n))) return [];
    const changes = changesFrom(parent, input);
    const miss = { turn, earlier: parent.turn, changes, read: 0, isUncovered: false };
    const isValue = ({ nature, row }: PromptEdit): boolean =>
      row.layer === 'messages' &&
      !!row.before &&
      !!row.after &&
      (nature === 'dynamic' || row.after.content.kind === 'tool');
    const values = changed.has(turn.n) ? changes.edits.filter(isValue) : [];
    const reminders = dropped.has(turn.n) ? historyEdits(miss, 'reminder') : [];
    const news = values.map(({ change }) => `${change.left.split(/\n|\. /).at(-1)}${change.after}`);
    return [
      ...undone(changes.edits, [...values, ...reminders], kept),
      ...appended(input, news.length ? [reminder(store, news.join('\n'))] : []),
    ];
  });
}
