// The capture threads as tests run them: every host name leads to loopback, and a test can order a crash.
import dns from 'node:dns';
import { BroadcastChannel, workerData } from 'node:worker_threads';

// First, since a test may order a crash as soon as the intake listens.
new BroadcastChannel(workerData.file).onmessage = ({ data }) => {
  if (data === workerData.role) throw new Error('ordered by a test');
};

await import('../../src/capture/record/thread');

dns.lookup = (_name, options, done = options) =>
  options.all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4);
