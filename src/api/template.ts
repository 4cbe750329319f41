import type { Session } from '../core/session';
import type { TemplateCheck } from '../template/results';
import { readTemplates } from '../template/file';
import { isSelfHosted, Model } from '../template/model';
import { RenderedLog } from '../template/rendered-log';
import { checkTemplates } from '../template/sandbox';

/** The output of `template --json`. */
export interface TemplateReport {
  version: 1;
  /** A JSON file may have a second template, for requests with tools. */
  templates: TemplateCheck[];
}

/** Checks a chat template with no traffic. */
export async function template(file: string): Promise<TemplateReport> {
  return { version: 1, templates: await checkTemplates(await readTemplates(file)) };
}

/** @internal Renders a session's turns with the template that the user has named, and keeps it at hand for `work`. */
export async function withTemplate<Result>(
  session: Session,
  choice: string,
  work: (log: RenderedLog) => Result | Promise<Result>,
): Promise<Result> {
  if (!session.turns().some(isSelfHosted)) {
    throw new Error('No request of this log went to a self-hosted model, so a chat template does not apply.');
  }
  const model = await Model.open(choice, session.turns());
  try {
    const log = new RenderedLog(model);
    await log.update(session);
    return await work(log);
  } finally {
    model.close();
  }
}
