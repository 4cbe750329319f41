// Chooses between a stored and a trailing reminder for one request, by what can store it and what the provider allows.
import type { Evidence, Placement } from '../../../core/model/evidence';
import { refuse } from '../../edit/refusal';
import { aliasesOf } from '../../flow/values';
import { hookedAt, type Lifting, type Request } from '../../frameworks/framework';
import { rulesOf } from '../../prompt/endpoint';
import { callOf, entryOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { historyOf } from './history';

export interface Placed {
  request: Request;
  lifting: Lifting;
  placement: Placement;
  /** The function that does it. */
  name: string;
  /** The list that keeps the reminder, where that is not the request's own. */
  history?: Node;
  doubt?: string;
}

const SERVER_HELD =
  'The server keeps the history, so each user turn adds this text again, and a change during tool calls waits for the next turn.';

export function place(request: Request, lifting: Lifting, isClock: boolean, seen: Evidence | undefined): Placed {
  const evidence = !request.api || request.api === seen?.api ? seen : undefined;
  const rules = rulesOf(request, evidence);
  const base = { request, lifting, doubt: lifting.doubt };
  const stored = storedAt(request, lifting, isClock);
  const name = rules.entries === 'anywhere' ? lifting.trailing : lifting.trailingAfterMark?.[rules.entries];
  const harm = name
    ? trailingHarm(request, evidence)
    : 'A reminder at the end of the request would get the cache breakpoint.';
  const trailing = name && !harm ? ({ ...base, placement: 'trailing', name } as const) : undefined;

  if (stored && !stored.doubt)
    return trailing && evidence?.reminder?.cheaper === 'trailing'
      ? trailing
      : { ...base, ...stored, doubt: base.doubt };
  if (trailing && !(stored && rules.readsWholeUnits))
    return { ...trailing, doubt: base.doubt ?? trailingDoubt(request, evidence) };
  if (stored) return { ...base, ...stored };
  const why =
    lifting.storage === 'browser'
      ? 'A stored reminder would reach the browser.'
      : 'Cacheblame found nothing that keeps whole messages from turn to turn.';
  return refuse(`${why} ${harm}`);
}

function storedAt(
  request: Request,
  { stored: name, storage, hook }: Lifting,
  isClock: boolean,
): Omit<Placed, 'request' | 'lifting'> | undefined {
  if (!name || storage === 'none' || (storage === 'browser' && !isClock)) return undefined;
  const stored = { placement: 'stored', name } as const;
  if (storage === 'server' && !isClock) return { ...stored, doubt: SERVER_HELD };
  if (storage !== 'list') return stored;
  // A request body is changed in its list. A framework's message keeps the reminder on itself, out of sight.
  const isBody = hook.kind === 'options' || hook.kind === 'record';
  const isRecord = (turn: Node): boolean =>
    turn.kind === 'object' || /^(dict|(User)?Content)$/.test(callOf(turn)?.name ?? '');
  const isMessage = (turn: Node): boolean => /Message$/.test(callOf(turn)?.name ?? '');
  const history = historyOf(request, hookedAt(hook), isBody ? isRecord : isMessage);
  if (!history || !isBody) return history && stored;
  const { list, reader } = history;
  const isOwn = request.messages && aliasesOf(request.messages).some(({ node, path }) => node === list && !path.length);
  const doubt =
    reader && `${reader.file.relativePath}:${reader.span.line} reads the history, and would see the reminders in it.`;
  return { ...stored, history: isOwn ? undefined : list, doubt };
}

/** Traffic shows whether thinking is replayed. Without it, a tool loop is taken to replay it. */
function trailingHarm(request: Request, evidence: Evidence | undefined): string | undefined {
  if (evidence?.reminder) return evidence.reminder.trailingHarm;
  const { bindsThinking, dropsReasoning, entries } = rulesOf(request, evidence);
  if (entries !== 'marked' || !mentions(request, 'tools')) return undefined;
  if (bindsThinking)
    return 'This model refuses a request whose thinking follows text that has changed, so a reminder cannot be left out later.';
  return dropsReasoning && mentions(request, 'thinking')
    ? 'On this model, text after a tool result drops the thinking so far.'
    : undefined;
}

function trailingDoubt(request: Request, evidence: Evidence | undefined): string | undefined {
  if (evidence?.reminder) return evidence.reminder.trailingLoss;
  const mayBind =
    rulesOf(request, evidence).entries === 'marked' && mentions(request, 'thinking') && mentions(request, 'tools');
  return mayBind
    ? 'Check that the model does not bind thinking to the text before it: a reminder is left out of later requests.'
    : undefined;
}

function mentions({ options, prompts }: Request, option: string): boolean {
  return options.has(option) || prompts.some((node) => node.all('pair').some((pair) => entryOf(pair)?.key === option));
}
