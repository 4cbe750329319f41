// Grades what a rule has found in the text of a prompt, by how much of its claim the code proves.
import type { FlowStep } from '../flow/step';
import { entranceOf } from '../prompt/holes';
import type { Sink } from '../prompt/sinks';
import type { Site } from '../site';
import type { Node } from '../syntax/tree';
import { PLACES, siteOnFlow, unproven, type Report } from './report';
import { isSurelyPrompt, isTooShortToCache } from './stakes';
import { fillsAnyPlaceholder, isDoubtful } from './trail';

/** Something that changes, at a step of the trace from a prompt. */
export interface ChangingText {
  node: Node;
  step: FlowStep;
  report: Report;
  /** It is believed only where it is seen to stand in the prompt's text. */
  needsHole?: boolean;
}

/** No site if the value is handed to a template that does not show it. */
export function sitesInText(sink: Sink, flow: FlowStep[], changes: ChangingText[]): Site[] {
  return changes.flatMap(({ node, step, report, needsHole }) => {
    const entrance = sink.placeholder ? { hole: sink.placeholder, filler: sink.node.span } : entranceOf(step);
    if (!entrance) return [];
    const isShown = entrance.filler !== undefined || !fillsAnyPlaceholder(step);
    const isProven = isShown && isSurelyPrompt(sink) && !isTooShortToCache(sink, flow);
    const site = siteOnFlow(node, step, PLACES[sink.kind], isProven ? report : unproven(report), entrance.hole);
    const isGuess = (needsHole === true && !entrance.hole) || isDoubtful(step);
    return [{ ...site, ...entrance, ...(isGuess && { severity: 'hint', isGuess }) }];
  });
}
