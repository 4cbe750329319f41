import type { Session } from '../../core/session';
import type { Pair } from '../../core/view/pair';
import type { ChatTemplate } from '../../template/file';
import { isSelfHosted, Model } from '../../template/model';
import { RenderedLog } from '../../template/rendered-log';
import type { RenderedView } from '../../template/results';
import { renderedView } from '../../template/view';

/** The chat template of a followed log. One that fails is reported and put aside, and the log goes on without it. */
export class LogTemplate {
  private log: RenderedLog | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  /** `choice` is a file, or the address of an engine. */
  constructor(
    private readonly session: Session,
    private choice: string | null,
    private readonly report: (error: Error) => void,
  ) {}

  get templates(): ChatTemplate[] {
    return this.log?.model.templates ?? [];
  }

  /** Takes effect with the next `update`. */
  choose(choice: string | null): Promise<void> {
    return this.inTurn(() => this.restart(choice));
  }

  /** Renders the new turns. False where no template is in use, so that nothing has changed. */
  async update(): Promise<boolean> {
    if (this.choice === null) return false;
    await this.inTurn(async () => {
      // A workspace's setting also meets logs of hosted models.
      if (this.choice === null || !this.session.turns().some(isSelfHosted)) return;
      try {
        this.log ??= new RenderedLog(await Model.open(this.choice, this.session.turns()));
        await this.log.update(this.session);
      } catch (error) {
        if (this.choice !== null) this.report(error as Error);
        this.restart(null);
      }
    });
    return true;
  }

  async view(pair: Pair): Promise<RenderedView | null> {
    if (!this.log) return null;
    return renderedView(this.log, pair).catch((error: Error) => {
      this.report(error);
      return null;
    });
  }

  close(): void {
    this.choice = null;
    this.log?.model.close();
    void this.inTurn(() => this.log?.model.close());
  }

  private restart(choice: string | null): void {
    this.log?.model.close();
    this.log = undefined;
    this.choice = choice;
    const rendered = this.session.turns().filter(({ call }) => call.rendering);
    this.session.setRenderings(new Map(rendered.map(({ call }) => [call, undefined])));
  }

  private inTurn(work: () => void | Promise<void>): Promise<void> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }
}
