import { Chain, ChainMap, fold } from '../base/chain';
import { memoisedLast } from '../base/memoise';
import type { Block } from '../model/block';
import type { Path } from './path';

interface Bill {
  tokens: number;
  path: Path;
}

/** The first bills of one model. Their ratio to the estimates corrects later estimates. */
export type Bills = Chain<Bill>;

/** More bills would hardly move the ratio, and each needs its prompt's tokens counted. */
const ENOUGH_BILLS = 200;

/** The size of a picture, or of what the log lacks, says nothing about the estimates. */
export function withTellingBill(bills: Bills, tokens: number, path: Path): Bills {
  if (bills.length === ENOUGH_BILLS) return bills;
  const { tools, system, messages } = path.prompt;
  const isUnknown = messages.has('gap') || messages.has('media') || system.some(isUnsized) || hasUnsizedTool(tools);
  return isUnknown ? bills : bills.append({ tokens, path });
}

export function billedPerEstimated(bills: Bills): number {
  const { billed, estimated } = fold(bills, sums, NO_SUMS, addBill);
  return bills.length ? billed / estimated : 1;
}

interface Sums {
  billed: number;
  estimated: number;
}

const NO_SUMS: Sums = { billed: 0, estimated: 0 };
const sums = new ChainMap<Bills, Sums>();

function addBill({ billed, estimated }: Sums, { tokens, path }: Bill): Sums {
  return { billed: billed + tokens, estimated: estimated + path.estimateUpTo(path.end) };
}

const hasUnsizedTool = memoisedLast((tools: Block[]) => tools.some(isUnsized));

function isUnsized({ content }: Block): boolean {
  return content.kind === 'gap' || content.kind === 'media';
}
