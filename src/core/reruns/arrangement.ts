// Recognises an order or a set of tools that only edited code would send.
import { toolName } from '../apis/message';
import { render } from '../diff/render';
import { isSameAgent } from '../lineage/purpose';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';

/** One run may keep a random order from start to end, but hardly three the same one. */
export const AGREEING_RUNS = 3;

/** Whether the edited runs hold to a set of tools or an order that the unedited code never sent. */
export function isNewArrangement(example: FaultInTurn, uneditedTurns: Turn[], editedRuns: Turn[][]): boolean {
  const isOwn = ({ prompt }: Turn): boolean => isSameAgent(example.turn.prompt, prompt);
  const earlier = uneditedTurns.filter(isOwn);
  const later = editedRuns.flat().filter(isOwn);
  const isNew = (read: (turn: Turn) => string): boolean => {
    const known = new Set(earlier.map(read));
    return !later.some((turn) => known.has(read(turn)));
  };
  const isAgreed = (read: (turn: Turn) => string): boolean =>
    editedRuns.length >= AGREEING_RUNS && new Set(later.map(read)).size === 1;
  switch (example.fault.cause) {
    case 'tool-set-changed':
      return isNew(sortedNames);
    case 'tools-reordered':
      // A tool that was added or renamed makes any order new.
      return isNew(toolOrder) && !isNew(sortedNames) && (later.every(hasSortedTools) || isAgreed(toolOrder));
    case 'lines-reordered':
    case 'key-order':
      return isNew(headText) && !isNew(headLetters) && isAgreed(headText);
    default:
      return false;
  }
}

function toolOrder({ prompt }: Turn): string {
  return prompt.tools.map(toolName).join();
}

function sortedNames({ prompt }: Turn): string {
  return prompt.tools.map(toolName).sort().join();
}

function hasSortedTools(turn: Turn): boolean {
  const names = turn.prompt.tools.map(toolName);
  const byLocale = names.toSorted((a, b) => a.localeCompare(b));
  return [sortedNames(turn), byLocale.join()].includes(names.join());
}

function headText({ prompt }: Turn): string {
  return [...prompt.tools, ...prompt.system].map(({ content }) => render(content)).join('\n');
}

/** The same for two heads that differ only in their order. */
function headLetters(turn: Turn): string {
  return headText(turn).replace(/\W/g, '').split('').sort().join('');
}
