import { disordersIn, type Disorder } from '../../flow/order';
import type { Step } from '../../flow/step';
import { chainOf, keysAround } from '../../flow/trace';
import { entranceOf } from '../../prompt/holes';
import type { Sink } from '../../prompt/sinks';
import { literalOf } from '../../semantic/constants';
import type { Site } from '../../site';
import { nameOf } from '../../syntax/shapes';
import { quote } from '../../syntax/words';
import { PLACES, siteOnFlow } from '../report';

const GRADES: Record<Disorder['kind'], [Site['severity'], string]> = {
  shuffle: ['warning', 'gives a new order each time'],
  race: ['warning', 'gives the order in which the work happens to finish'],
  set: ['info', 'is a set, whose order differs from one Python process to the next'],
  folder: ['info', 'lists files in an order that differs between machines and can change'],
  server: ['info', 'gives the order that the server chooses, which can change when it reconnects'],
  registry: ['hint', 'gives the order of registration, which can differ after a restart or a reconnect'],
};

/** Tools, a listing in a prompt or the values of a schema, in an order that nothing fixes. */
export function reordered(sink: Sink, flow: Step[]): Site[] {
  const isTools = sink.kind === 'tools';
  return disordersIn(flow).flatMap(({ kind, node, step }) => {
    const entrance = isTools ? {} : sink.placeholder ? { hole: sink.placeholder } : entranceOf(step);
    if (!entrance || (isTools ? keysAround(step).length > 0 : kind === 'registry')) return [];
    const [grade, reason] = GRADES[kind];
    // Tools are the same in every process, so their cache would otherwise be shared by all.
    const severity = kind === 'set' && (isTools || sink.kind === 'schema') ? 'warning' : grade;
    const place = PLACES[sink.kind];
    const message = `${quote(node)} ${reason}. That order shows in ${place}, where a change loses the cache. Sort a copy.`;
    const cause = ordersKeys(step)
      ? 'key-order'
      : isTools
        ? 'tools-reordered'
        : sink.kind === 'schema'
          ? 'tool-edited'
          : 'lines-reordered';
    return [{ ...siteOnFlow(node, step, place, { cause, severity, message }, entrance.hole), ...entrance }];
  });
}

/** The order becomes that of a Python dict's keys, and the dict is not listed again. */
function ordersKeys(step: Step): boolean {
  const chain = chainOf(step).slice(1);
  const isDict = ({ node }: Step): boolean =>
    node.type === 'dictionary_comprehension' ||
    (node.kind === 'name' && /^dictionary(_comprehension)?$/.test(literalOf(node).type));
  const isListed = ({ node, write }: Step): boolean =>
    write?.kind === 'element' ||
    node.parent?.type === 'for_in_clause' ||
    /^(values|items|keys|join|list)$/.test(nameOf(node));
  const dict = chain.findIndex(isDict);
  return dict >= 0 && !chain.slice(dict).some(isListed);
}
