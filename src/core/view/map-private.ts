// Takes all prompt text out of a report. Titles, messages, ids and the names of parts all quote prompts.
import { count } from '../base/format';
import type { CauseId } from '../model/evidence';
import type { Part } from '../parts/part';
import type { Verdict } from '../turns/turn';
import type { MapFinding, MapTurn } from './map';
import type { MapReport, StoredTurn } from './map-report';
import type { TurnLabel } from './turn-label';

const TITLES: Record<CauseId, string> = {
  'dynamic-value': 'A changing value in the prompt',
  'system-changed': 'System prompt changed',
  'system-hoisted': 'A late system message was moved to the front',
  'template-rewrote': 'The chat template rewrote earlier text',
  'lines-reordered': 'Lines in another order',
  'key-order': 'JSON keys in another order',
  'tool-set-changed': 'Tools added or removed',
  'tools-reordered': 'Tools in another order',
  'tool-edited': 'A tool was edited',
  'history-trimmed': 'History trimmed',
  'history-rewritten': 'An earlier message changed',
  'reminder-dropped': 'A reminder was dropped',
  'reply-altered': 'A reply was sent back changed',
  'unsafe-fork': 'A side request skipped the cache',
  'model-changed': 'Model switched',
  'route-changed': 'Host or region changed',
  'params-changed': 'A parameter changed',
  'cache-key-changed': 'Cache key changed',
  expired: 'Cache expired',
  evicted: 'Another request took the cache',
  'caching-off': 'Caching is off',
  'no-breakpoint': 'No breakpoint',
  'breakpoint-misplaced': 'Breakpoint in the wrong place',
  'breakpoint-invalid': 'Invalid breakpoint',
  'unread-write': 'Written and never read',
  'below-minimum': 'Too short to cache',
  'lookback-exceeded': 'Too many blocks since the last breakpoint',
  'concurrent-write': 'Requests sent at the same time',
  unexplained: 'Unexplained miss',
};

const LABELS: Record<TurnLabel['kind'], string> = {
  message: 'User message',
  tool: 'Tool result',
  notice: 'Notice',
  summary: 'Summary request',
  none: 'No message in the log',
};

const HEADLINES: Record<Verdict, string> = {
  first: 'This turn continues no earlier one.',
  hit: 'This turn read the cache.',
  miss: 'This turn missed the cache.',
  reset: 'The history was compacted.',
  uncached: 'This turn was not cached.',
  failed: 'This request failed.',
  unknown: 'The log does not show what this turn read.',
};

export function withoutText(report: MapReport): MapReport {
  const findingId = numbering('finding ');
  const titles = new Map(report.scopes[0]?.findings.map(({ id, cause }) => [id, TITLES[cause]]));
  const hiddenPart = partNamer();
  const hiddenFinding = (finding: MapFinding): MapFinding => ({
    ...finding,
    id: findingId(finding.id),
    title: TITLES[finding.cause],
    message: '',
    cure: '',
  });
  const hiddenTurn = (turn: MapTurn): MapTurn => ({
    ...turn,
    label: { kind: turn.label.kind, text: LABELS[turn.label.kind] },
    subject: undefined,
    finding: turn.finding && findingId(turn.finding),
  });

  const stored: MapReport['stored'] = {};
  for (const { n, verdict } of report.turns) {
    const { detail, ...figures } = report.stored[n] as StoredTurn;
    const title = titles.get(detail.findings[0] ?? '');
    const headline = title ? `${title}.` : HEADLINES[verdict];
    const findings = detail.findings.map(findingId);
    stored[n] = {
      ...figures,
      diff: undefined,
      detail: { ...detail, headline, findings, notes: [], caveat: null, change: null, reply: [] },
    };
  }
  return {
    // The editor names a coding agent's log by its first question.
    title: '',
    hasText: false,
    places: Object.fromEntries(Object.entries(report.places).map(([id, place]) => [findingId(id), place])),
    conversations: report.conversations.map((conversation, index) => ({
      ...conversation,
      title: `Conversation ${count(index + 1)}`,
    })),
    turns: report.turns.map(hiddenTurn),
    parts: report.parts.map(hiddenPart),
    scopes: report.scopes.map((scope) => ({
      ...scope,
      findings: scope.findings.map(hiddenFinding),
      ranking: { ...scope.ranking, parts: scope.ranking.parts.map(hiddenPart) },
    })),
    stored,
    pieces: report.pieces,
    texts: [],
    skipped: report.skipped,
  };
}

/** Tools and sections are named by the prompt, and get numbers. The names of all other parts are our own. */
function partNamer(): <Named extends Part>(part: Named) => Named {
  const partId = numbering('part ');
  const toolName = numbering('#');
  const sectionName = numbering('#');
  const nameOf = ({ id, kind, name }: Part): string => {
    if (kind === 'tool' || kind === 'result') return toolName(name);
    return kind === 'section' ? sectionName(id) : name;
  };
  return (part) => ({ ...part, id: partId(part.id), name: nameOf(part) });
}

/** Gives each distinct text a name such as "#3". */
function numbering(prefix: string): (text: string) => string {
  const numbers = new Map<string, number>();
  return (text) => {
    const number = numbers.get(text) ?? numbers.size + 1;
    numbers.set(text, number);
    return `${prefix}${number}`;
  };
}
