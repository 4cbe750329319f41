import type { TrialSettings } from '../../trial-protocol';
import { answerBunPrompts } from './bun-prompts';
import { guarded } from '../guarded';
import { hasCommandsStdin } from '../stdin';
import { movePorts } from './ports';
import { tellDriver } from './settings';
import { replaceStdin } from './terminal';
import { Typist } from './typist';

export function joinTrial(settings: TrialSettings): void {
  const { stdin } = settings;
  if (process.platform === 'win32') tellDriver({ type: 'running', pid: process.pid }).unref();
  guarded(() => movePorts(settings));
  if (stdin === 'file' || !hasCommandsStdin()) return;
  replaceStdin(stdin === 'terminal', (fake) => new Typist(fake).start());
  if (process.versions.bun) answerBunPrompts(settings);
}
