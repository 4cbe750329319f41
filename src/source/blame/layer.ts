// Which part of a request a piece of the program's text ends up in.
import { leadingReminderTag } from '../../core/base/prose';
import type { Evidence } from '../../core/model/evidence';
import type { FlowStep } from '../flow/step';
import { chainOf, smallShareOfSteps, trace } from '../flow/trace';
import { memo } from '../memo';
import { messageOf } from '../prompt/messages';
import { sinksIn, sinksOf, type Sink } from '../prompt/sinks';
import type { Workspace } from '../semantic/workspace';
import { wholeString } from '../syntax/strings';
import type { Node, SourceFile } from '../syntax/tree';
import type { SourcePassage } from './passages';

const MAX_TURN_STEPS = 100;

/** Whether a literal is seen to reach the system prompt or, for a fault in the tools, a description. */
export function reachesPrefix(workspace: Workspace, { layer }: Evidence, literal: Node): boolean {
  const sinks = layer === 'tools' ? sinksOf(workspace, 'description') : sinksOf(workspace, 'system', 'persona');
  return sinks.some((sink) => literalsOfSink(sink).has(literal));
}

/**
 * Whether a passage is in a reminder or a user's turn, while the fault is in the tools or system prompt, which come
 * before.
 */
export function isPastFault(workspace: Workspace, evidence: Evidence, { literal, pieces }: SourcePassage): boolean {
  if (evidence.layer !== 'system' && evidence.layer !== 'tools') return false;
  const tag = leadingReminderTag(pieces[0]?.text ?? '');
  // Some programs put such tags into the system prompt itself.
  const aroundChange = Object.values(evidence.change ?? {}).join();
  const isReminder = tag !== '' && !aroundChange.includes(tag);
  if (!literal) return isReminder;
  const isInTurn = isReminder || workspace.files().some((file) => literalsOfTurns(file).has(literal));
  return isInTurn && !reachesPrefix(workspace, evidence, literal);
}

const literalsOfSink = memo(({ node }: Sink): Set<Node> => {
  // Code that picks the system prompt out of all the messages seems to read the other turns as well.
  const isInTurn = (step: FlowStep): boolean => chainOf(step).some((each) => messageOf(each.node)?.role === 'user');
  const flow = trace(node, smallShareOfSteps(sinksIn(node.file).length));
  return literalsIn(flow.filter((step) => step.node.kind === 'string' && !isInTurn(step)));
}, new Set());

const literalsOfTurns = memo((file: SourceFile): Set<Node> => {
  if (!file.grammar || file.isTest || !/\brole\W{1,5}user\b|(Human|User)Message/.test(file.text)) return new Set();
  const turns = [...file.root.all('object'), ...file.root.all('call')]
    .flatMap((node) => messageOf(node) ?? [])
    .filter(({ role }) => role === 'user');
  const limit = Math.min(MAX_TURN_STEPS, smallShareOfSteps(turns.length));
  // An adapter makes turns of whatever it is handed, for some models of the system prompt too.
  const isHandedIn = ({ next, write }: FlowStep): boolean => write?.kind === 'parameter' && !next?.frame;
  return literalsIn(turns.flatMap(({ content }) => trace(content, limit, isHandedIn)));
}, new Set());

function literalsIn(flow: FlowStep[]): Set<Node> {
  return new Set(flow.filter(({ node }) => node.kind === 'string').map(({ node }) => wholeString(node)));
}
