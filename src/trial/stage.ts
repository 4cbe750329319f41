// The provider and the recorder of one run.
import { join } from 'node:path';
import { bundled } from '../capture/bundled';
import { startCapture } from '../capture/capture';
import { variableNames } from '../capture/env-files';
import { hookVariables } from '../capture/hooks/environment';
import { offlineVariables } from '../capture/offline/environment';
import { startOfflineProvider, type AnsweredCall } from '../capture/offline/provider';
import type { Answers } from '../capture/offline/replay';
import type { Exchange, Launch, Skipped } from '../core/model/exchange';
import { readExchanges } from '../logs/export';
import { withVariables, type Environment } from '../system/environment';

export interface StageOptions {
  launch: Launch;
  env: Environment;
  /** A private folder, which the caller removes. */
  folder: string;
  replay?: Answers;
  clockFile?: string;
  onCall?: (call: AnsweredCall) => void;
}

export interface Stage {
  /** With the hooks, which keep a program offline, and dummy keys. */
  env: Environment;
  /** Gives what the program sent. */
  stop(): Promise<{ exchanges: Exchange[]; skipped: Skipped[] }>;
}

/** Starts the recorder and the offline provider, and gives the environment that ties a program to them. */
export async function startStage({ launch, env, folder, replay, clockFile, onCall }: StageOptions): Promise<Stage> {
  const file = join(folder, 'run.jsonl');
  const script = bundled('capture-thread.js');
  const capture = await startCapture({ script, file, env, launch, clockFile, onNotice: () => undefined });
  const provider = await startOfflineProvider(replay, onCall);
  const names = await variableNames(launch.cwd, [env]);
  const offline = await offlineVariables(capture, provider, env, names);
  return {
    env: withVariables(env, hookVariables(bundled('hooks'), capture.channel, env), offline),
    async stop() {
      const { recorded, uncaptured } = await capture.stop();
      provider.stop();
      return recorded + uncaptured > 0 ? readExchanges([file]) : { exchanges: [], skipped: [] };
    },
  };
}
