import type { TrialSettings } from '../../trial-protocol';
import { guarded } from '../guarded';
import { hasCommandsStdin } from '../stdin';
import { movePorts } from './ports';
import { replaceStdin } from './terminal';
import { Typist } from './typist';

export function joinTrial({ stdin, ports }: TrialSettings): void {
  guarded(() => movePorts(ports));
  if (stdin === 'file' || !hasCommandsStdin()) return;
  replaceStdin(stdin === 'terminal', (fake) => new Typist(fake).start());
}
