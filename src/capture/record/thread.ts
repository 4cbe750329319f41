// The entry of both capture threads. The intake only moves bytes, and the recorder does everything that takes time.
import { parentPort, workerData } from 'node:worker_threads';
import type { IntakeOptions, RecorderOptions } from './messages';

const options = workerData as IntakeOptions | RecorderOptions;
if (!parentPort) throw new Error('This script runs only as a thread of Cacheblame.');

if (options.role === 'intake') await (await import('./intake')).runIntake(options, parentPort);
else (await import('./recorder')).runRecorder(options, parentPort);
