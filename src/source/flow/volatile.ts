// Expressions that give a new value each time.
import { memo } from '../memo';
import { callsOwnCode } from '../semantic/call-graph';
import { bindingOf } from '../semantic/scopes';
import { definitionsOf, externalNameOf } from '../semantic/symbols';
import { loopsAround } from '../syntax/control';
import { callOf, valueOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { coarser, precisionOf, type Precision } from './precision';
import { FILE_NAME, type FlowStep } from './step';
import { startOf } from './trace';
import { usesOf } from './writes';

export interface Volatile {
  kind: 'clock' | 'random' | 'link' | 'counter';
  node: Node;
  step: FlowStep;
  precision: Precision;
}

/** `Date.now`, `datetime.datetime.now`, `time.time` and their like, by their imported names. */
const CLOCK =
  /^(Date\.now|performance\.now|process\.(hrtime|uptime)(\.bigint)?|Temporal\.Now\.(instant|\w+TimeISO)|(.*\.)?(datetime|DateTime|Timestamp|arrow|pendulum|timezone|dt|dt_util|Instant)\.(now|utcnow|today)|time\.(time|monotonic|perf_counter)(_ns)?)$/;
/** They read the clock when they are given no time. */
const CLOCK_BY_DEFAULT =
  /^(Date|dayjs(\.utc)?|moment(-timezone)?(\.utc)?|time\.(ctime|asctime|localtime|gmtime)|.*DateTime\.(local|utc))$/;
const DATE = /(^|\.)(date\.today|pendulum\.today|plainDateISO|startOfToday)$/;
/** `Math.random`, `crypto.randomUUID`, `uuid.uuid4`, `secrets.token_hex` and their like. */
const RANDOM =
  /^(Math\.random|(.*\.)?(randomUUID|randomBytes|randomInt|getRandomValues|urandom|uuid[1467]|uuidv[47]|nanoid|ulid|ULID|cuid|createId|generateId)|uuid\.v[1467]|shortuuid\.uuid|(numpy\.)?random\.(random|randint|randrange|choices?|uniform|getrandbits)|secrets\.(token_\w+|choice|randbelow)|lodash\.(uniqueId|sample|random))$/;
export const SIGNS_LINK = /^(getSignedUrl|createSignedUrl|presigned\w*|generate_(pre)?signed_url|create_signed_url)$/;
const COUNTS =
  /\b(turns?|steps?|iterations?|rounds?|requests?|calls?|tokens?|remaining|left|budget|count|counter|used)\b/;

/** The clocks, random values, signed links and counters in a flow that show at its start. */
export function volatilesIn(flow: FlowStep[]): Volatile[] {
  return flow.flatMap((step): Volatile[] => {
    const kind = step.outline || step.path[0] === FILE_NAME ? undefined : kindOf(step);
    if (!kind) return [];
    const { node } = step;
    if (kind !== 'clock') return [{ kind, node, step, precision: 'instant' }];
    const own = DATE.test(externalNameOf(callOf(node)?.callee ?? node) ?? '') ? 'day' : precisionOf(node);
    const precision = coarser(step.precision, own);
    return precision === 'never' ? [] : [{ kind, node, step, precision }];
  });
}

function kindOf(step: FlowStep): Volatile['kind'] | undefined {
  const { node } = step;
  // LangChain calls a function that is given for a placeholder.
  if (!step.next && node.kind === 'member' && CLOCK.test(externalNameOf(node) ?? '')) return 'clock';
  if (node.kind === 'name' || node.kind === 'member') return isCounter(step) ? 'counter' : undefined;
  return node.kind === 'call' ? kindOfCall(node) : undefined;
}

const kindOfCall = memo((node: Node): Volatile['kind'] | undefined => {
  const call = callOf(node);
  if (!call) return undefined;
  const name = (externalNameOf(call.callee) ?? '').replace(/^(globalThis|window)\./, '');
  const { length } = call.args;
  if (CLOCK.test(name) || DATE.test(name) || (CLOCK_BY_DEFAULT.test(name) && !length)) return 'clock';
  if (name === 'time.strftime' && length === 1) return 'clock';
  if (call.name === 'format' && !length && /DateTimeFormat/.test(call.receiver?.text ?? '')) return 'clock';
  if (RANDOM.test(name)) return 'random';
  return SIGNS_LINK.test(call.name) && !callsOwnCode(node) ? 'link' : undefined;
}, undefined);

/** A number that is stepped between requests, unlike one that numbers a list while the prompt is built. */
function isCounter(step: FlowStep): boolean {
  const { node } = step;
  if (step.path.length || !step.rendered || !COUNTS.test(wordsOf(node))) return false;
  const stepped = [
    ...usesOf(node)
      .map(({ parent }) => parent)
      .filter((parent): parent is Node => parent?.type === 'update_expression'),
    ...definitionsOf(node)
      .filter((write) => write.kind === 'append' && isNumeric(write.node))
      .map((write) => write.node),
  ];
  if (!stepped.length) return false;
  const scope = bindingOf(node)?.scope;
  const isOuter = (place: Node): boolean => !scope || place.closest('function')?.contains(scope) === false;
  const reaches = (loop: Node): boolean => loop.contains(startOf(step).node);
  return stepped.some((place) => isOuter(place) || loopsAround(place).some(reaches));
}

function isNumeric(assignment: Node): boolean {
  return /^\d+$|[tT]okens\b/.test(valueOf(assignment)?.text ?? '');
}
