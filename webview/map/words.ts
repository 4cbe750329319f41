// The map's words and icons.
import { count, dollars, plural, shortCount, waitingTime } from '../../src/core/base/format';
import { suffixOf, type Fill, type Part, type PartKind } from '../../src/core/parts/part';
import type { Verdict } from '../../src/core/turns/turn';
import type { MapFinding, MapTurn, Waste } from '../../src/core/view/map';
import { isWasteful, totalWaste, type Note, type TurnsRow } from '../../src/core/view/map-rows';
import type { TurnLabel } from '../../src/core/view/turn-label';

export const FILLS: Record<Fill, string> = {
  read: 'Read from cache',
  written: 'Written',
  lost: 'Lost',
  uncached: 'Uncached',
};

export const VERDICTS: Record<Verdict, { icon: string; words: string }> = {
  first: { icon: 'circle-small-filled', words: 'First turn' },
  hit: { icon: 'check', words: 'Hit' },
  miss: { icon: 'error', words: 'Miss' },
  reset: { icon: 'fold', words: 'Compacted' },
  uncached: { icon: 'circle', words: 'Uncached' },
  failed: { icon: 'circle-slash', words: 'Failed' },
  unknown: { icon: 'question', words: 'Unknown' },
};

export const NOTE_ICONS: Record<Note['kind'], string> = {
  conversation: 'comment-discussion',
  compaction: 'fold',
  pause: 'clockface',
  finding: 'warning',
};

export const PART_ICONS: Record<PartKind, string> = {
  preamble: 'cloud',
  tool: 'wrench',
  section: 'list-selection',
  unseen: 'eye-closed',
  user: 'comment',
  reminder: 'note',
  reply: 'sparkle',
  thinking: 'thinking',
  call: 'arrow-right',
  result: 'output',
  media: 'file-media',
  summary: 'fold',
};

const PIECE_NAMES: Partial<Record<PartKind, string>> = {
  user: 'User message',
  reminder: 'Reminder',
  reply: 'Reply',
  call: 'Tool call',
  media: 'Image or file',
  summary: 'Summary',
};

export const LABEL_ICONS: Record<TurnLabel['kind'], string> = {
  message: 'comment',
  tool: 'wrench',
  notice: 'bell',
  summary: 'fold',
  none: 'blank',
};

/** Without `Intl`, whose locale data is slow to load. */
export function clockTime(time: number | null): string {
  return time === null ? '' : new Date(time).toTimeString().slice(0, '00:00:00'.length);
}

export function fullTime(time: number | null): string | undefined {
  return time === null ? undefined : `${new Date(time).toDateString()}, ${clockTime(time)}`;
}

/** Empty where nothing was wasted. */
export function wasteFigure({ lost, wastedUsd, wastedSeconds }: Waste): string {
  if (wastedSeconds) return waitingTime(wastedSeconds);
  if (wastedUsd) return dollars(wastedUsd);
  return lost > 0 ? `${shortCount(lost)} tokens` : '';
}

export function partName(part: Part): string {
  return `${part.name} ${suffixOf(part)}`.trim();
}

/** The name of one block of a part, which for messages stands for many. */
export function pieceName(part: Part): string {
  if (part.kind === 'result') return `${part.name} result`;
  return PIECE_NAMES[part.kind] ?? partName(part);
}

export function rowLabel({ turns }: TurnsRow): { icon: string; text: string } {
  const [{ thread, label }] = turns;
  if (turns.length > 1) return { icon: 'chevron-right', text: `Subagent, ${plural(turns.length, 'turn')}` };
  if (thread === 'subagent') return { icon: 'hubot', text: label.text };
  if (thread === 'main' || label.kind === 'summary') return { icon: LABEL_ICONS[label.kind], text: label.text };
  return { icon: 'git-branch', text: label.kind === 'none' ? 'Side request' : `Side request: ${label.text}` };
}

/** The verdict that stands for a row: a miss if it has one. */
export function verdictOf({ turns }: TurnsRow): Verdict {
  return turns.some(isWasteful) ? 'miss' : (turns.at(-1) as MapTurn).verdict;
}

export function turnNumbers({ turns }: TurnsRow): string {
  const first = count(turns[0].n);
  return turns.length > 1 ? `${first}–${count((turns.at(-1) as MapTurn).n)}` : first;
}

/** What a screen reader says of a row, in place of its bar. */
export function spoken(row: TurnsRow, findings: MapFinding[]): string {
  const { turns } = row;
  const finding = turns.find((turn) => turn.finding !== undefined)?.finding;
  const sum = (figure: (turn: MapTurn) => number): string => count(turns.reduce((all, turn) => all + figure(turn), 0));
  const waste = totalWaste(turns);
  const [{ pause }] = turns;
  const sentences = [
    `${turns.length > 1 ? 'Turns' : 'Turn'} ${turnNumbers(row)}`,
    VERDICTS[verdictOf(row)].words,
    findings.find(({ id }) => id === finding)?.title,
    pause && `After a pause of ${plural(Math.round(pause.seconds / 60), 'minute')}`,
    rowLabel(row).text,
    `${sum(({ prompt }) => prompt)} tokens, ${sum(({ read }) => read)} read, ${sum(({ written }) => written)} written`,
    waste.lost > 0 && `${count(waste.lost)} lost, ${wasteFigure(waste)} wasted`,
  ];
  return sentences.filter(Boolean).join('. ');
}
