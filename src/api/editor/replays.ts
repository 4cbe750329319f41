import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { whatIfReportSteps } from '../whatif';
import { dollars } from '../../core/base/format';
import { soleClientOf } from '../../core/causes/clients';
import type { Session } from '../../core/session';
import { totalsOf } from '../../core/turns/totals';
import { worstTurnOf, type Scope } from '../../core/view/scope';
import type { Saving, WhatIf } from '../../core/whatif/result';
import type { Placements } from '../../core/whatif/scenario';
import { trafficOf } from '../../core/whatif/traffic';
import { whatIfSteps } from '../../core/whatif/whatif';
import type { LogEvent, WhatIfPage } from './protocol';

/** Traffic must pause this long before it is replayed for the savings. */
const PAUSE_MS = 500;
const SLICE_MS = 15;

/** The what-if replays of a log. They run in slices, so that a new turn never waits for one. */
export class Replays {
  private result: Promise<WhatIf | undefined> | undefined;
  /** Goes up when the replays under way are no longer wanted. */
  private round = 0;
  private timer: NodeJS.Timeout | undefined;
  private isRunning = false;
  private placements: Placements = {};

  constructor(
    private readonly session: Session,
    private readonly scope: () => Scope,
    private readonly signal: AbortSignal,
    private readonly emit: (event: LogEvent) => void,
  ) {}

  /** The log has changed. */
  outdate(): void {
    this.result = undefined;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.publish(), PAUSE_MS);
  }

  /** Another conversation was chosen, so what is being replayed is of no use. */
  restart(): void {
    this.round++;
    this.outdate();
  }

  /** Replays each finding's reminder where its fix puts it. */
  place(placements: Placements): void {
    if (isDeepStrictEqual(placements, this.placements)) return;
    this.placements = placements;
    this.outdate();
  }

  async page(): Promise<WhatIfPage | undefined> {
    const whatIf = await this.whatIf();
    if (!whatIf) return undefined;
    const { session } = this;
    const { chosen, turns, findings } = this.scope();
    const rest = {
      conversation: chosen?.title ?? null,
      client: soleClientOf(turns) ?? null,
      findings: findings.map((one) => ({
        id: one.id,
        title: one.title,
        client: one.client,
        worstTurn: worstTurnOf(one, session.turns()),
      })),
      wastedUsd: totalsOf(turns).wastedUsd,
    };
    const report = await this.finish(whatIfReportSteps(session, { turns, findings }, whatIf));
    if (!report) return undefined;
    const { loadout, warnings, ...scenarios } = report;
    return { ...rest, whatIf: scenarios, loadout, warnings };
  }

  private whatIf(): Promise<WhatIf | undefined> {
    this.result ??= this.finish(whatIfSteps(trafficOf(this.session, this.scope()), this.placements));
    return this.result;
  }

  private async publish(): Promise<void> {
    if (this.signal.aborted) return;
    if (this.isRunning) return this.outdate();
    this.isRunning = true;
    try {
      const whatIf = await this.whatIf();
      if (!whatIf || this.signal.aborted) return;
      const savings = whatIf.fidelity.isReliable ? whatIf.savings : [];
      // A saving is that of a code edit, and the user of a coding agent cannot make one.
      const ofClients = new Set(
        this.scope()
          .findings.filter(({ client }) => client)
          .map(({ id }) => id),
      );
      const shown = savings.filter(({ finding, savedUsd }) => savedUsd !== null && !ofClients.has(finding));
      this.emit({
        type: 'savings',
        savings: Object.fromEntries(shown.map((saving) => [saving.finding, describe(saving)])),
      });
    } catch (error) {
      if (!this.signal.aborted) this.emit({ type: 'error', message: `The replay failed: ${(error as Error).message}` });
    } finally {
      this.isRunning = false;
    }
  }

  private async finish<T>(steps: Generator<void, T>): Promise<T | undefined> {
    const { round } = this;
    for (let sliceEnd = performance.now() + SLICE_MS; round === this.round;) {
      const step = steps.next();
      if (step.done) return step.value;
      if (performance.now() < sliceEnd) continue;
      await setImmediate(undefined, { signal: this.signal });
      sliceEnd = performance.now() + SLICE_MS;
    }
    return undefined;
  }
}

/** Follows "Fixing this". */
function describe({ savedUsd, together }: Saving): string {
  if (together?.savedUsd) return `saves about ${dollars(together.savedUsd)}, with the other findings on its turns`;
  return savedUsd && savedUsd > 0 ? `saves about ${dollars(savedUsd)}` : 'saves nothing by itself';
}
