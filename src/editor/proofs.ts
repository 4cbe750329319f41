import { isDeepStrictEqual } from 'node:util';
import type * as vscode from 'vscode';
import type { Coverage, SourceMark } from '../api/editor/protocol';
import type { FixResult } from './messages';
import type { OpenLog } from './open-log';

const STORED = 'cacheblame.proofs';
const MOST_PROOFS = 30;

export interface Proof {
  /** The paths of the log that shows the finding. */
  log: string[];
  finding: string;
  /** A finding that occurs again after this turn is not fixed, whatever a trial has shown. */
  lastTurn: number;
  coverage: Coverage;
  result: FixResult;
  /** The line that the finding was still blamed on. */
  line?: Pick<SourceMark, 'file' | 'range'> & { cause: string };
}

/** What trials have shown. A proof is stored, and stands whenever the code that it covers is as it was. */
export class Proofs {
  private standing: Proof[] = [];

  constructor(
    private readonly state: vscode.Memento,
    private readonly log: OpenLog,
  ) {}

  /** Replaces what is known of a finding of the open log, on this version of the code. */
  async keep(finding: string, coverage: Coverage, result: FixResult, mark: SourceMark | undefined): Promise<void> {
    const lastTurn = this.lastTurnOf(finding);
    if (!this.log.source || lastTurn === undefined) return;
    const line = mark && { file: mark.file, range: mark.range, cause: mark.site.cause };
    const proof: Proof = { log: this.log.source.paths, finding, lastTurn, coverage, result, line };
    const others = this.stored.filter(
      (old) => !this.isAbout(old, finding) || !isDeepStrictEqual(old.coverage, coverage),
    );
    await this.state.update(STORED, [...others, proof].slice(-MOST_PROOFS));
  }

  async check(isUnchanged: (coverage: Coverage) => Promise<boolean>): Promise<void> {
    const unrefuted = this.stored.filter((proof) => !this.isRefuted(proof));
    if (unrefuted.length < this.stored.length) await this.state.update(STORED, unrefuted);
    const standing: Proof[] = [];
    for (const proof of unrefuted) {
      if (await isUnchanged(proof.coverage)) standing.push(proof);
    }
    this.standing = standing;
  }

  coveredFiles(): string[] {
    return this.standing.flatMap(({ coverage }) => Object.keys(coverage));
  }

  resultOf(finding: string): FixResult | undefined {
    return this.standing.findLast((proof) => this.isAbout(proof, finding))?.result;
  }

  /** A trial overrules lint, and the finding that it was about. It does not overrule other traffic. */
  hasPassed({ file, range, site, finding }: SourceMark): boolean {
    return this.standing.some(
      (proof) =>
        proof.result.state === 'proven' &&
        isDeepStrictEqual(proof.line, { file, range, cause: site.cause }) &&
        (finding === undefined || this.isAbout(proof, finding)),
    );
  }

  private get stored(): Proof[] {
    return this.state.get<Proof[]>(STORED, []);
  }

  private isAbout(proof: Proof, finding: string): boolean {
    return proof.finding === finding && isDeepStrictEqual(proof.log, this.log.source?.paths);
  }

  private isRefuted(proof: Proof): boolean {
    return this.isAbout(proof, proof.finding) && (this.lastTurnOf(proof.finding) ?? 0) > proof.lastTurn;
  }

  private lastTurnOf(finding: string): number | undefined {
    return this.log.summary?.findings.find(({ id }) => id === finding)?.lastTurn;
  }
}
