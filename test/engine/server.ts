// Starts the `llama-server` that is on the PATH, on loopback, with a tiny model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tinyModel, type ModelOptions } from './model';

export interface Engine {
  /** Such as `http://127.0.0.1:41234`, without `/v1`. */
  url: string;
  /** Posts JSON to a path, and gives the parsed answer. */
  post: (path: string, body: object) => ReturnType<typeof post>;
  stop(): Promise<void>;
}

export interface EngineOptions extends Partial<ModelOptions> {
  /** More arguments for the server. */
  args?: string[];
}

const ARGS = ['--host', '127.0.0.1', '--offline', '-t', '1', '-c', '16384', '-fa', 'on', '--temp', '0'];

export function templateNamed(name: string): string {
  return readFileSync(join(import.meta.dirname, 'templates', `${name}.jinja`), 'utf8');
}

export async function startEngine({ args = [], ...model }: EngineOptions = {}): Promise<Engine> {
  const folder = mkdtempSync(join(tmpdir(), 'cacheblame-engine-'));
  const file = join(folder, 'tiny.gguf');
  writeFileSync(file, tinyModel({ template: templateNamed('stable'), ...model }));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = spawn('llama-server', ['-m', file, '--port', `${port}`, ...ARGS, ...args], {
    env: { PATH: process.env.PATH, HOME: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  await once(server, 'spawn');
  const closed = once(server, 'close').then(() => rmSync(folder, { recursive: true }));

  while (!(await isReady(url))) {
    if (server.exitCode !== null || server.signalCode !== null) throw new Error(`llama-server ended:\n${log}`);
    await setTimeout(50);
  }
  return {
    url,
    post: (path, body) => post(url + path, body),
    stop() {
      server.kill('SIGKILL');
      return closed;
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The server closes an idle socket after five seconds, which would fail a request that is just being sent on it. */
const HEADERS = { 'content-type': 'application/json', connection: 'close' };

function isReady(url: string): Promise<boolean> {
  return fetch(`${url}/health`, { headers: HEADERS }).then(
    (response) => response.ok,
    () => false,
  );
}

async function post(url: string, body: object) {
  const response = await fetch(url, { method: 'POST', headers: HEADERS, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}
