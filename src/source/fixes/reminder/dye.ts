// A throwaway edit that finds the user's message. Each candidate adds its own number to its text, and the requests of
// one run show which number is in the newest message and which are in the history.
import { isReply, type Block } from '../../../core/model/block';
import type { Evidence } from '../../../core/model/evidence';
import type { Turn } from '../../../core/turns/turn';
import { EditPlan } from '../../edit/plan';
import { attempt, Refusal } from '../../edit/refusal';
import type { Workspace } from '../../semantic/workspace';
import type { Dyed, Edit, Site } from '../../site';
import { wrapping } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { dialectOf } from '../../syntax/languages/dialect';
import { textPart } from './code';
import { isMovable } from './fix';
import { reminderContextAt } from './context';
import { idOf, type MessagePlace } from './turn/places';
import { farGroups } from './turn/ranking';

export interface Dye {
  edits: Edit[];
  read(turns: Turn[]): Dyed;
}

const MAX_PLACES = 60;
/** How much of the text beside a change tells the blamed agent's requests from the others. */
const CONTEXT = 30;

/** Undefined where no reminder would use what the run shows. */
export function dyeFor(workspace: Workspace, site: Site, evidence: Evidence): Dye | undefined {
  if (!isMovable(site, evidence)) return undefined;
  const dye = attempt((): Dye | undefined => {
    const { groups, requests } = reminderContextAt(workspace, site, evidence, {});
    const places = [...groups, ...farGroups(workspace, groups, requests[0].node)].flat().slice(0, MAX_PLACES);
    const plan = new EditPlan();
    for (const [number, place] of places.entries()) {
      const { text, shape } = place;
      const mark = ` dye${number}dye`;
      const part =
        shape === 'string' ? undefined : textPart(place.node, writerOf(text.file).string(mark), evidence.api);
      plan.add(...wrapping(text, ...dialectOf(text.file).dye(mark, part)));
    }
    return places.length ? { edits: plan.finish(), read: (turns) => read(turns, places, evidence) } : undefined;
  });
  return dye instanceof Refusal ? undefined : dye;
}

function read(turns: Turn[], places: MessagePlace[], evidence: Evidence): Dyed {
  const idsIn = (blocks: Block[]): string[] => {
    const numbers = textOf(blocks.filter((block) => !isReply(block))).matchAll(/dye(\d+)dye/g);
    return Array.from(numbers).flatMap(([, number]) => places.slice(Number(number), Number(number) + 1).map(idOf));
  };
  const blamed = turns.filter((turn) => isOfAgent(turn, evidence));
  const own = blamed.length ? blamed : turns;
  const newest = new Set<string>();
  const older = new Set<string>();
  let hasHistory = false;
  for (const { prompt } of own) {
    const blocks = prompt.messages.slice();
    const start = blocks.findLastIndex(isReply) + 1;
    // A tool step repeats the message of its own turn, which says nothing of what is stored.
    if (blocks.slice(start).some(({ content }) => content.kind === 'result')) continue;
    for (const id of idsIn(blocks.slice(start))) newest.add(id);
    for (const id of idsIn(blocks.slice(0, start))) older.add(id);
    hasHistory ||= start > 0;
  }
  const others = turns.filter((turn) => !own.includes(turn));
  const elsewhere = new Set(others.flatMap(({ prompt }) => idsIn(prompt.messages.slice())));
  return { newest: [...newest], older: [...older], elsewhere: [...elsewhere], hasHistory };
}

function isOfAgent({ prompt }: Turn, { change }: Evidence): boolean {
  const head = textOf([...prompt.tools, ...prompt.system]);
  const sides = [change?.left.slice(-CONTEXT), change?.right.slice(0, CONTEXT)];
  return sides.some((side) => side?.trim() && head.includes(JSON.stringify(side).slice(1, -1)));
}

function textOf(blocks: Block[]): string {
  return JSON.stringify(blocks.map(({ content }) => content.value));
}
