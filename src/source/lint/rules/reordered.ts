import { cadenceOf } from '../../flow/cadence';
import { disordersIn, type Disorder } from '../../flow/order';
import type { FlowStep } from '../../flow/step';
import { chainOf, keysAround } from '../../flow/trace';
import type { Sink } from '../../prompt/sinks';
import { literalOf } from '../../semantic/constants';
import type { Site } from '../../site';
import { loopsAround } from '../../syntax/control';
import { nameOf } from '../../syntax/shapes';
import { quote, words, wordsOf } from '../../syntax/words';
import { PLACES, siteOnFlow, unproven, type Report } from '../report';
import { whatFollows } from '../stakes';
import { sitesInText } from '../text-sites';
import { comesFromCaller, isMadeForPrompt } from '../trail';

interface Grade {
  reason: string;
  inTools: Site['severity'];
  inText: Site['severity'];
}

/** Tools are the same on each turn, so their order is all that differs. What is listed in a text may be new anyway. */
const GRADES: Record<Disorder['kind'], Grade> = {
  shuffle: { reason: 'gives a new order each time', inTools: 'warning', inText: 'info' },
  race: { reason: 'gives the order in which the work happens to finish', inTools: 'warning', inText: 'hint' },
  set: {
    reason: 'is a set, whose order differs from one Python process to the next',
    inTools: 'warning',
    inText: 'info',
  },
  folder: {
    reason: 'lists files in an order that differs between machines and can change',
    inTools: 'info',
    inText: 'info',
  },
  readdir: {
    reason: 'lists files in an order that Node sorts, but other runtimes do not',
    inTools: 'hint',
    inText: 'hint',
  },
  server: {
    reason: 'gives the order that the server chooses, which can change when it reconnects',
    inTools: 'info',
    inText: 'hint',
  },
  registry: {
    reason: 'gives the order of registration, which can differ after a restart or a reconnect',
    inTools: 'hint',
    inText: 'hint',
  },
};

/** Words for a folder of definitions, whose files stay the same from one request to the next. */
const DEFINITIONS = /\b(skill|(sub)?agent|tool|plugin|prompt|rule|example)s?\b/;

/** Tools, a listing in a prompt or the values of a schema, in an order that nothing fixes. */
export function reordered(sink: Sink, flow: FlowStep[]): Site[] {
  const disorders = disordersIn(flow);
  if (sink.kind === 'tools') {
    return disorders
      .filter(({ step }) => !keysAround(step).length)
      .map((disorder) => siteOnFlow(disorder.node, disorder.step, PLACES.tools, reportOn(disorder, sink)));
  }
  const listings = disorders.filter(({ kind }) => kind !== 'registry');
  const changes = listings.map((disorder) => {
    const report = reportOn(disorder, sink);
    // A list that is only named like a prompt, and never becomes text, is more likely a list of prompts' names.
    const isListed = disorder.step.rendered || disorder.step.outline || !sink.isOnlyNamed;
    return { ...disorder, report: isListed && listsSameItems(disorder, sink) ? report : unproven(report) };
  });
  return sitesInText(sink, flow, changes);
}

/** Whether only the order differs between requests. Sorting saves nothing if the items differ too. */
function listsSameItems({ kind, node, step }: Disorder, sink: Sink): boolean {
  if (whatFollows(sink) === 'question') return false;
  if (isMadeForPrompt(step)) return true;
  if (kind === 'set') return !comesFromCaller(step);
  return kind === 'folder' && DEFINITIONS.test(`${wordsOf(node.closest('function'))} ${words(node.text)}`);
}

function reportOn({ kind, node, step }: Disorder, sink: Sink): Report {
  const { reason, inTools, inText } = GRADES[kind];
  const message = `${quote(node)} ${reason}. That order shows in ${PLACES[sink.kind]}, where a change loses the cache. Sort a copy.`;
  const cause = causeOf(step, sink);
  if (kind === 'server' && !gathersServers(step)) return { cause, severity: 'hint', message };
  return { cause, severity: sink.kind === 'tools' || sink.kind === 'schema' ? inTools : inText, message };
}

function causeOf(step: FlowStep, { kind }: Sink): Site['cause'] {
  if (ordersKeys(step)) return 'key-order';
  if (kind === 'tools') return 'tools-reordered';
  return kind === 'schema' ? 'tool-edited' : 'lines-reordered';
}

/**
 * Whether tools are listed repeatedly and collected, as from several MCP servers. A script that asks one server once
 * knows its order.
 */
function gathersServers(step: FlowStep): boolean {
  const isRepeated = loopsAround(step.node).length > 0 || cadenceOf(step) !== 'process';
  return isRepeated && chainOf(step).some(({ write }) => write?.kind === 'insert');
}

/** The order becomes that of a Python dict's keys, and the dict is not listed again. */
function ordersKeys(step: FlowStep): boolean {
  const chain = chainOf(step).slice(1);
  const isDict = ({ node }: FlowStep): boolean =>
    node.type === 'dictionary_comprehension' ||
    (node.kind === 'name' && /^dictionary(_comprehension)?$/.test(literalOf(node).type));
  const isListed = ({ node, write }: FlowStep): boolean =>
    write?.kind === 'element' ||
    node.parent?.type === 'for_in_clause' ||
    /^(values|items|keys|join|list)$/.test(nameOf(node));
  const dict = chain.findIndex(isDict);
  return dict >= 0 && !chain.slice(dict).some(isListed);
}
