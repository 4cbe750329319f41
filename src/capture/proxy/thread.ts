// The entry of both capture threads. The relay only moves bytes, and the recorder does everything that takes time.
import { parentPort, workerData } from 'node:worker_threads';
import type { RecorderOptions, RelayOptions } from './messages';

const options = workerData as RelayOptions | RecorderOptions;
if (!parentPort) throw new Error('This script runs only as a thread of Cacheblame.');

if (options.role === 'relay') await (await import('./relay')).runRelay(options, parentPort);
else (await import('../record/recorder')).runRecorder(options, parentPort);
