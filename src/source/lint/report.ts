// Turns a step of a trace into a site, with the way from it to the prompt.

import type { FlowStep } from '../flow/step';
import { chainOf, startOf } from '../flow/trace';
import type { Sink } from '../prompt/sinks';
import type { Site, Span } from '../site';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';

/** What a rule says, before it is tied to a place. */
export type Report = Pick<Site, 'cause' | 'severity' | 'message'>;

export const PLACES: Record<Sink['kind'], string> = {
  system: 'the system prompt',
  persona: 'what reads like a system prompt',
  history: 'the history',
  opening: 'a message ahead of the history',
  description: 'a tool description',
  schema: "a tool's schema",
  tools: 'the tool list',
  'cache-key': 'the cache key',
};

const VERBS = { parameter: 'passed as', value: 'kept in', append: 'added to', insert: 'added to', import: 'added to' };
const MAX_NOTES = 6;

/** The report as a hint, where the code leaves open whether it costs anything. */
export function unproven(report: Report): Report {
  if (report.severity === 'hint') return report;
  return {
    ...report,
    severity: 'hint',
    message: `${report.message} Only a capture can tell whether this costs anything here.`,
  };
}

/** `place` names what the start of the trace is, such as "the system prompt". */
export function siteOnFlow(node: Node, step: FlowStep, place: string, report: Report, hole?: Span): Site {
  const isHole = (span: Span): boolean => span.file === hole?.file && span.start === hole.start;
  const notes: Site['related'] = [];
  for (const { node: value, write } of chainOf(step)) {
    const isInHole = hole?.file === value.file.path && hole.start === value.start && hole.end === value.end;
    if (isInHole) notes.push({ ...hole, message: 'It enters the text here.' });
    if (!write || write.kind === 'element') continue;
    const span = write.kind === 'parameter' ? value.span : write.target.span;
    notes.push({ ...span, message: `It is ${VERBS[write.kind]} ${quote(write.target)}.` });
  }
  if (hole && !notes.some(isHole)) notes.push({ ...hole, message: 'It fills this placeholder.' });
  const isElsewhere = (span: Span): boolean => span.file !== node.file.path || span.line !== node.span.line;
  const related = notes.filter((note, index) => isHole(note) || (index < MAX_NOTES && isElsewhere(note)));
  related.push({ ...startOf(step).node.span, message: `This is ${place}.` });
  return { ...node.span, ...report, related };
}
