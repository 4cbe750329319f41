import { Chain, fold } from '../base/chain';
import type { Path } from './path';

type Bill = [tokens: number, path: Path];

/** The bills of one model so far. Their ratio to the estimates corrects later estimates. */
export class Calibration {
  constructor(
    private readonly bills = new Chain<Bill>(),
    private readonly sums = new Map<Chain<Bill>, [billed: number, estimated: number]>(),
  ) {}

  /** The size of a picture, or of what the log lacks, says nothing about the estimates. */
  with(tokens: number, path: Path): Calibration {
    const { tools, system, messages } = path.prompt;
    const isUnknown =
      messages.has('gap') ||
      messages.has('media') ||
      [tools, system].some((blocks) =>
        blocks.some(({ content }) => content.kind === 'gap' || content.kind === 'media'),
      );
    return isUnknown ? this : new Calibration(this.bills.append([tokens, path]), this.sums);
  }

  ratio(): number {
    const [billed, estimated] = fold(this.bills, this.sums, [0, 0], ([billed, estimated], [tokens, path]) => [
      billed + tokens,
      estimated + path.estimateUpTo(path.end),
    ]);
    return this.bills.length ? billed / estimated : 1;
  }
}
