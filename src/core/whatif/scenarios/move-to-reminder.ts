import { historyEdits } from '../../causes/history';
import type { Edit } from '../../diff/changes';
import type { Finding } from '../../findings';
import type { Content } from '../../prompt';
import type { Turn } from '../../turn';
import { changesFrom, reminder, rewriting, withPrompt, type Stage } from '../draft';
import { headFixer, type HeadFixer, type Moved } from '../fixed-head';
import { appended, patching, undone } from '../patches';
import type { Scenario } from '../scenario';
import { struckAgents, struckTurns, type Traffic } from '../traffic';

const CAUSES = ['dynamic-value', 'system-changed', 'tool-edited', 'reminder-dropped'];

export const moveToReminder: Scenario = {
  id: 'move-to-reminder',
  title: 'Move what changes into stored reminders',
  // A change that only the provider reported has no text to move.
  treats: ({ cause, evidence }) => CAUSES.includes(cause) && evidence.change !== undefined,
  plan(traffic, findings) {
    if (!findings.length) return null;
    const inHead = findings.filter(({ evidence }) => evidence.layer !== 'messages');
    const fixers = new Map(
      struckAgents(traffic, inHead).flatMap((agent) => {
        const fix = headFixer(agent, inHead, traffic);
        return agent.map((turn) => [turn, fix] as const);
      }),
    );
    return {
      assumes:
        'A sentence with a changing value goes into each new user turn and after tool results, and other changing ' +
        'text only when it has changed. Every reminder stays in the history and is paid for. The model answers as it did.',
      stages: () => [keepHistory(traffic, findings), ...moveOutOfHead(traffic, fixers)],
    };
  },
};

/** Stores the reminders that were dropped, and leaves a value in the history as it was first sent. */
function keepHistory({ store }: Traffic, findings: Finding[]): Stage {
  const dropped = struckTurns(findings.filter(({ cause }) => cause === 'reminder-dropped'));
  const changed = struckTurns(
    findings.filter(({ cause, evidence }) => cause !== 'reminder-dropped' && evidence.layer !== 'system'),
  );
  return patching((input, kept) => {
    const { turn, parent } = input;
    if (!parent || !(dropped.has(turn.n) || changed.has(turn.n))) return [];
    const changes = changesFrom(parent, input);
    const scene = { turn, earlier: parent.turn, changes, read: 0, isUncovered: false };
    const isValue = ({ nature, row }: Edit): boolean =>
      row.layer === 'messages' &&
      !!row.before &&
      !!row.after &&
      (nature === 'dynamic' || row.after.content.kind === 'tool');
    const values = changed.has(turn.n) ? changes.edits.filter(isValue) : [];
    const reminders = dropped.has(turn.n) ? historyEdits(scene, 'reminder') : [];
    const news = values.map(({ change }) => `${change.left.split(/\n|\. /).at(-1)}${change.after}`);
    return [
      ...undone(changes.edits, [...values, ...reminders], kept),
      ...appended(input, news.length ? [reminder(store, news.join('\n'))] : []),
    ];
  });
}

function moveOutOfHead({ store }: Traffic, fixers: Map<Turn, HeadFixer>): Stage[] {
  const moved = new Map<Turn, Moved>();
  const sections = new Set<Content>();
  const strip = rewriting((draft) => {
    const head = fixers.get(draft.turn)?.(draft.prompt);
    if (!head) return draft;
    moved.set(draft.turn, head);
    return withPrompt(draft, { tools: head.tools, system: head.system });
  });
  const remind = patching((input, kept) => {
    const text = moved.get(input.turn);
    if (!text) return [];
    const told = kept.flatMap(({ blocks }) => blocks).findLast(({ content }) => sections.has(content));
    const section = reminder(store, text.section.join('\n'));
    const isNews = told ? told.content !== section.content : text.section.length > 0;
    if (isNews) sections.add(section.content);
    const isRetry = input.parent && !input.turn.reset && input.reach === input.prompt.messages.length;
    const value = text.value.length && !isRetry ? [reminder(store, text.value.join('\n'))] : [];
    return appended(input, [...(isNews ? [section] : []), ...value]);
  });
  return [strip, remind];
}
