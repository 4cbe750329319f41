import type { TemplateCheck } from '../../template/results';
import { addressesOf } from '../../template/engine';
import { templatesIn } from '../../template/file';
import { isSelfHosted } from '../../template/model';
import { checkTemplates } from '../../template/sandbox';
import type { FollowedLog } from './followed-log';

export interface TemplateApi {
  /** Reads the open log with this file or engine, or with null without a template. */
  useTemplate(choice: string | null): Promise<void>;
  /** Where the open log's requests to self-hosted models went. */
  engineAddresses(): string[];
  /** The template in use. */
  templateSource(): { file: string; text: string } | undefined;
  /** `text` is that of the whole file, as the editor has it. */
  checkTemplate(file: string, text: string): Promise<TemplateCheck[]>;
}

export function templateApi(open: () => FollowedLog | undefined): TemplateApi {
  return {
    useTemplate: async (choice) => open()?.useTemplate(choice),
    engineAddresses: () => addressesOf(open()?.session.turns().filter(isSelfHosted) ?? []),
    templateSource: () => open()?.template.templates[0],
    checkTemplate: (file, text) => checkTemplates(templatesIn(file, text)),
  };
}
