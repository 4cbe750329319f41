import { CAUSE_IDS } from '../../core/model/evidence';
import type { FlowStep } from '../flow/step';
import { shareOfSteps, smallShareOfSteps, trace, traceOutline } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { memo } from '../memo';
import { isInTags, movesTaggedText } from '../prompt/moved-text';
import { callsModel } from '../prompt/model-calls';
import { requestNodesIn, requestOf } from '../prompt/requests';
import { sinksIn, type Sink } from '../prompt/sinks';
import { canMatter } from '../prompt/starts';
import { sinksInFlow, sinksOfTemplate } from '../prompt/templates';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import { SEVERITIES, type Site, type Span } from '../site';
import { isTagged } from '../syntax/tags';
import type { Node, SourceFile } from '../syntax/tree';
import { cacheKeyChanged } from './rules/cache-key-changed';
import { dynamicValue } from './rules/dynamic-value';
import { historyRewritten } from './rules/history-rewritten';
import { historyTrimmed } from './rules/history-trimmed';
import { noBreakpoint } from './rules/no-breakpoint';
import { reminderDropped } from './rules/reminder-dropped';
import { reordered } from './rules/reordered';
import { systemChanged } from './rules/system-changed';
import { toolSetChanged } from './rules/tool-set-changed';
import { unsafeFork } from './rules/unsafe-fork';

type Rule<T> = (subject: T, flow: FlowStep[]) => Site[];

const TEXT_RULES = [dynamicValue, systemChanged, reordered];
const HISTORY_RULES = [historyTrimmed, historyRewritten, reminderDropped];
const SINK_RULES: Record<Sink['kind'], Rule<Sink>[]> = {
  system: TEXT_RULES,
  persona: TEXT_RULES,
  opening: TEXT_RULES,
  history: HISTORY_RULES,
  description: TEXT_RULES,
  schema: [reordered],
  tools: [reordered, toolSetChanged],
  'cache-key': [cacheKeyChanged],
};
const LAYERS: Partial<Record<Sink['kind'], Site['layer']>> = {
  system: 'system',
  persona: 'system',
  opening: 'messages',
  description: 'tools',
};
const REQUEST_RULES: Rule<ModelRequest>[] = [...HISTORY_RULES, unsafeFork, noBreakpoint];

/**
 * What would break the cache, from the source alone. Gravest first. After an edit, only what it touches is redone.
 * It starts from the files that can matter, and from those that the user has open.
 */
export function lint(workspace: Workspace, openFiles: string[] = []): Site[] {
  if (!callsModel(workspace)) return [];
  const starts = workspace.files().filter((file) => !file.isTest && (canMatter(file) || openFiles.includes(file.path)));
  return distinct(sitesFrom(starts).filter((site) => !site.isGuess && !isSilenced(workspace, site)));
}

/** Every site of every rule in every file, once for each prompt that it reaches, guessed and silenced ones too. */
export function suspects(workspace: Workspace): Site[] {
  return sitesFrom(workspace.files().filter((file) => !file.isTest));
}

function sitesFrom(files: SourceFile[]): Site[] {
  const found = files.map(lintFile);
  const certain = found.flatMap(({ sites }) => sites);
  const known = new Set(certain.map(keyOf));
  // Where both find a site, prefer the sink that is seen to be sent to the one that is only named like a prompt.
  return [...certain, ...found.flatMap(({ byName }) => byName).filter((site) => !known.has(keyOf(site)))];
}

const lintFile = memo(
  (file: SourceFile): { sites: Site[]; byName: Site[] } => {
    const sinks = file.grammar ? sinksIn(file) : sinksOfTemplate(file);
    const requests = requestNodesIn(file);
    return {
      sites: [...sinks.filter(({ isOnlyNamed }) => !isOnlyNamed).flatMap(lintSink), ...requests.flatMap(lintRequest)],
      byName: sinks.filter(({ isOnlyNamed }) => isOnlyNamed).flatMap(lintSink),
    };
  },
  { sites: [], byName: [] },
);

const lintSink = memo((sink: Sink): Site[] => {
  const follow = sink.kind === 'tools' || sink.kind === 'history' ? traceOutline : trace;
  const movesTags = movesTaggedText(sink.node);
  const isPast = (step: FlowStep): boolean => isCovered(step, sink) || (movesTags && isTagged(step.node));
  if (movesTags && isTagged(sink.node)) return [];
  const flow = follow(sink.node, shareOfSteps(sinksIn(sink.node.file).length), isPast);
  const own = SINK_RULES[sink.kind]
    .flatMap((rule) => rule(sink, flow))
    .filter((site) => !movesTags || !isInTags(workspaceOf(sink.node.file), site))
    .map((site) => ({ ...site, layer: LAYERS[sink.kind] }));
  return sink.placeholder ? own : [...own, ...sinksInFlow(sink, flow).flatMap(lintSink)];
}, []);

/**
 * Whether a step is itself a sink of the same kind. A prompt passes through many wrappers, and is traced only from the
 * first.
 */
function isCovered({ node, path, frame, rendered, sorted }: FlowStep, { kind, isOnlyNamed }: Sink): boolean {
  if (path.length || sorted || rendered || (frame && !isOnlyNamed) || node.file.isTest) return false;
  const isSink = (other: Sink): boolean => other.node === node || (isOnlyNamed && other.node === frame?.fn);
  return sinksIn(node.file).some(
    (other) => isSink(other) && other.kind === kind && (isOnlyNamed || !other.isOnlyNamed),
  );
}

const lintRequest = memo((call: Node): Site[] => {
  const request = requestOf(call);
  const flow = request?.messages
    ? traceOutline(request.messages, smallShareOfSteps(requestNodesIn(call.file).length))
    : [];
  return request ? REQUEST_RULES.flatMap((rule) => rule(request, flow)) : [];
}, []);

/** One site for each place and cause: the gravest. */
function distinct(sites: Site[]): Site[] {
  const rank = ({ severity }: Site): number => SEVERITIES.indexOf(severity);
  const byPlace = (a: Span, b: Span): number => {
    if (a.file === b.file) return a.start - b.start;
    return a.file < b.file ? -1 : 1;
  };
  const sorted = sites.toSorted((a, b) => rank(a) - rank(b) || byPlace(a, b) || byPlace(a.hole ?? a, b.hole ?? b));
  const gravest = new Map(sorted.toReversed().map((site) => [keyOf(site), site]));
  return sorted.filter((site) => gravest.get(keyOf(site)) === site);
}

export function keyOf({ cause, file, start, end }: Site): string {
  return `${cause} ${start} ${end} ${file}`;
}

/** A comment counts on the line of a site, of its hole or of the statement they are in, or alone on the line above. */
export function isSilenced(workspace: Workspace, site: Site): boolean {
  return [site, site.hole].some((span) => {
    const file = span && workspace.file(span.file);
    if (!span || !file?.grammar || !file.text.includes('cacheblame-ignore')) return false;
    const node = file.root.at(span.start, span.end);
    const holder = node.closest(({ kind, type }) => kind === 'pair' || /_(statement|declaration)$/.test(type));
    // No comment can stand inside a string, so one after its end counts too.
    const lines = [span.line, holder?.span.line, file.lineOf((node.closest('string') ?? node).end)];
    return file.tree.comments.some((comment) => {
      const rest = /cacheblame-ignore\b(.*)/.exec(comment.text)?.[1];
      if (rest === undefined) return false;
      const named = CAUSE_IDS.filter((cause) => rest.split(/[^a-z-]+/).includes(cause));
      const isAlone = !file.text.slice(file.text.lastIndexOf('\n', comment.start) + 1, comment.start).trim();
      const line = file.lineOf(comment.end - 1) + (isAlone ? 1 : 0);
      return lines.includes(line) && (!named.length || named.includes(site.cause));
    });
  });
}
