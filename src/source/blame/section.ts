// A change inside a section, such as one line of a list. Its own words are data, and its heading leads to the code.
import { headingStyleOf, isListItem } from '../../core/base/prose';
import type { TextChange } from '../../core/model/evidence';
import { cadenceOf } from '../flow/cadence';
import type { FlowStep } from '../flow/step';
import { chainOf, shareOfSteps, trace } from '../flow/trace';
import { isInsertion, outlivesCall } from '../flow/writes';
import { entranceOf, writesSeveralSections } from '../prompt/holes';
import { promptsWith } from '../prompt/routes';
import { sinksIn, sinksOf, type Sink } from '../prompt/sinks';
import { callAround, joinOf, wrapped } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { originsIn } from './origins';
import { blameAt, type BlamedPlace, type BlameContext } from './place';
import type { Tier } from './tiers';

/** A string with several words, or with one that is capitalised. */
const TITLE = / |^.\p{Lu}\p{Ll}/u;
/** A blank line, a Markdown heading or a closing tag. */
const NEXT_SECTION = /\n\s*\n|\n(?=#|<\/)|^(?=<\/)/;

/** The change of the whole section that holds a change. Undefined where its start is out of sight. */
export function wholeSection({ left, before, after, right }: TextChange): TextChange | undefined {
  const lines = left.split('\n');
  const heading = lines.slice(0, -1).findLastIndex(startsSection);
  const lead = lines.slice(heading + 1).join('\n');
  const end = right.search(NEXT_SECTION);
  const [tail, rest] = end < 0 ? [right, ''] : [right.slice(0, end), right.slice(end)];
  if (heading < 0 || !(lead + tail).trim()) return undefined;
  return {
    left: left.slice(0, left.length - lead.length),
    before: lead + before + tail,
    after: lead + after + tail,
    right: rest,
  };
}

function startsSection(line: string): boolean {
  return !line.trim() || (headingStyleOf(line) !== undefined && !isListItem(line));
}

/** Whether a literal is an item or a record that the prompt shows, and not the prompt's own wording. */
export function isData(literal: Node): boolean {
  const call = callAround(literal);
  if (call && isHeadingIn(call, literal)) return false;
  // The key of a dict of sections is its heading.
  if (literal.field === 'key' && TITLE.test(literal.text)) return false;
  const steps = stepsAt(literal);
  const isPicked = ({ path, write, outline }: FlowStep): boolean =>
    outline ||
    path.length > 0 ||
    write?.kind === 'element' ||
    (write?.kind === 'insert' && outlivesCall(write) && write.target.kind === 'member');
  if (steps.length) return steps.every((step) => chainOf(step).some(isPicked));
  // It is not seen to reach a prompt, so the code around it has to tell.
  const { parent } = wrapped(literal);
  if (parent?.kind === 'list') return !joinOf(parent);
  return parent?.kind === 'pair' || (call !== undefined && !isInsertion(call));
}

/** The `'Tasks'` in `section('Tasks', tasks)`. */
function isHeadingIn(call: CallNode, literal: Node): boolean {
  const [first, ...others] = call.args;
  return first === literal && writesSeveralSections(call) && others.some(({ kind }) => kind !== 'string');
}

/** Where data is seen to enter the text of the prompt. */
export function renderingsOf(literal: Node): BlamedPlace[] {
  return stepsAt(literal).flatMap((step) => atEntrance(step, 'text-nearby'));
}

/** With no words to go by: each place where the prompt shows something that can change. */
export function varyingHoles({ workspace, evidence }: BlameContext): BlamedPlace[] {
  return sinksOf(workspace, 'system').flatMap((sink) => {
    const flow = flowOf(sink);
    if (
      !sink.isOnlyNamed &&
      flow.every(({ node, path }) => node.kind !== 'string' && !path.length) &&
      sink.node.kind === 'call'
    ) {
      return [blameAt(sink.node, 'lint-only', 'The framework writes what this gives into the system prompt.')];
    }
    const changing = originsIn(flow, evidence).filter(
      ({ step }) => cadenceOf(step) === 'turn' && step.node !== sink.node,
    );
    return changing.flatMap(({ step }) => atEntrance(step, 'lint-only'));
  });
}

function atEntrance(step: FlowStep, tier: Tier): BlamedPlace[] {
  const entrance = entranceOf(step);
  const message = 'The text that changed is filled in here.';
  return entrance?.hole ? [{ site: { ...entrance.hole, ...entrance, message, related: [] }, tier }] : [];
}

function stepsAt(literal: Node): FlowStep[] {
  return promptsWith(literal).flatMap((sink) => flowOf(sink).filter(({ node }) => node === literal));
}

function flowOf({ node }: Sink): FlowStep[] {
  return trace(node, shareOfSteps(sinksIn(node.file).length));
}
