import { Chain, ChainMap, fold } from '../base/chain';
import { memoisedLast } from '../base/memoise';
import type { Block } from '../model/block';
import type { Path } from './path';

interface Bill {
  tokens: number;
  path: Path;
}

/** The bills of one model so far. Their ratio to the estimates corrects later estimates. */
export class Calibration extends Chain<Bill> {
  /** The size of a picture, or of what the log lacks, says nothing about the estimates. */
  with(tokens: number, path: Path): Calibration {
    const { tools, system, messages } = path.prompt;
    const isUnknown = messages.has('gap') || messages.has('media') || system.some(isUnsized) || hasUnsizedTool(tools);
    return isUnknown ? this : new Calibration(this, { tokens, path });
  }

  ratio(): number {
    const { billed, estimated } = fold(this, sums, NO_SUMS, addBill);
    return this.length ? billed / estimated : 1;
  }
}

interface Sums {
  billed: number;
  estimated: number;
}

const NO_SUMS: Sums = { billed: 0, estimated: 0 };
const sums = new ChainMap<Calibration, Sums>();

function addBill({ billed, estimated }: Sums, { tokens, path }: Bill): Sums {
  return { billed: billed + tokens, estimated: estimated + path.estimateUpTo(path.end) };
}

const hasUnsizedTool = memoisedLast((tools: Block[]) => tools.some(isUnsized));

function isUnsized({ content }: Block): boolean {
  return content.kind === 'gap' || content.kind === 'media';
}
