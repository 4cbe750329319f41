// Tells an agent from a program that calls no model before either runs, since only an agent should pay for call sites.
// A wrong "no" costs little: tracking also starts with the first request.
import type * as Fs from 'node:fs';
import Module from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type * as Threads from 'node:worker_threads';
import { isLibraryFile } from '../protocol';
import { guarded, load, observe } from './guarded';

const SDKS =
  `openai @openai @anthropic-ai ai @ai-sdk langchain @langchain @google/genai @google/generative-ai @google/adk
  @google-cloud/vertexai @aws-sdk/client-bedrock-runtime @azure/openai @azure-rest/ai-inference @mastra @mistralai
  @openrouter @strands-agents @mariozechner llamaindex @llamaindex genkit groq-sdk ollama together-ai`.split(/\s+/);
const SDK_FILE = new RegExp(`node_modules/(?:${SDKS.join('|')})/`.replaceAll('/', '[\\\\/]'));
const IMPORT = /(?:from|import|require)\s*\(?\s*["']([^"'\s]+)["']/g;
const MODEL_PATH = /chat\/completions|v1\/(?:messages|responses)|enerateContent|api\/chat/;
const ENDINGS = ['', '.ts', '.js', '.tsx', '.mts', '.mjs', '.cjs', '/index.ts', '/index.js'];

const MAX_FILES = 30;
const MAX_BYTES = 500_000;

const { existsSync, readFileSync, realpathSync, statSync } = load('node:fs') as typeof Fs;

export function whenAgent(listener: () => void): void {
  if (guarded(entryIsAgent)) return afterLoading(listener);
  // A worker learns its entry only after this has run.
  if (!process.argv[1] && !(load('node:worker_threads') as typeof Threads).isMainThread) {
    afterLoading(() => (findFile(process.argv[1] ?? '') ? entryIsAgent() : hasSdk(process.cwd())) && listener());
  }
  // This sees what a runner or a framework requires. Nothing sees an `import`.
  let isKnown = false;
  observe(Module.prototype, 'load', (_module, [file]) => {
    if (isKnown || !SDK_FILE.test(String(file))) return;
    isKnown = true;
    listener();
  });
}

/**
 * Loading ES modules takes thousands of promises, which need no tracking. Node's own code never reads the global `Error`,
 * and every SDK extends it, so its first use shows that the modules have begun to run.
 */
function afterLoading(listener: () => void): void {
  const original = Error;
  const restore = (value: unknown): void => {
    Reflect.defineProperty(globalThis, 'Error', { value, writable: true });
    guarded(listener);
  };
  const get = (): unknown => {
    restore(original);
    return original;
  };
  Object.defineProperty(globalThis, 'Error', { get, set: restore });
}

/** Follows the entry's own imports. Where they cannot all be followed, an installed SDK decides. */
function entryIsAgent(): boolean {
  const entry = process.argv[1] ?? '';
  // A test runner's worker loads the user's code in its own way.
  if (isLibraryFile(entry))
    return /[\\/](?:vitest|tinypool|jest[\w-]*|next|\.?mastra)[\\/]/.test(entry) && hasSdk(process.cwd());

  const files = new Set(entry ? [findFile(resolve(entry))] : []);
  const packages = new Set<string>();
  let isPartial = false;
  const mentionsModel = (text: string, folder: string): boolean => {
    for (const [, name = ''] of text.matchAll(IMPORT)) {
      if (isSdk(name)) return true;
      if (name.startsWith('.')) files.add(findFile(resolve(folder, name)));
      else if (!Module.isBuiltin(name) && !packages.has(name)) {
        packages.add(name);
        const library = findLibrary(name, folder);
        if (!library) isPartial = true;
        else if (guarded(() => dependsOnSdk(library))) return true;
      }
    }
    return MODEL_PATH.test(text);
  };

  // `node -e` has its program among the options.
  if (mentionsModel(process.execArgv.join(' '), process.cwd())) return true;
  let bytes = 0;
  for (const file of files) {
    if (!file) continue;
    bytes += statSync(file).size;
    if (files.size > MAX_FILES || bytes > MAX_BYTES) return hasSdk(dirname(file)) || existsSync(`${file}.map`);
    if (mentionsModel(readFileSync(file, 'latin1'), dirname(file))) return true;
  }
  return isPartial && hasSdk(dirname(resolve(entry)));
}

function findFile(path: string): string | undefined {
  // TypeScript imports a .ts file by the name of its output.
  const names = [...ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
  return names.find((name) => guarded(() => statSync(name, { throwIfNoEntry: false })?.isFile()));
}

/** Nothing for a path alias or a package of the same repository, behind which there is more of the user's code. */
function findLibrary(name: string, folder: string): string | undefined {
  const installed = findPackage(name.split('/', name.startsWith('@') ? 2 : 1).join('/'), folder);
  return installed && isLibraryFile(realpathSync.native(installed)) ? installed : undefined;
}

/** As a framework does that is not in our list. */
function dependsOnSdk(library: string): boolean {
  const manifest = JSON.parse(readFileSync(join(library, 'package.json'), 'utf8')) as Record<
    string,
    object | undefined
  >;
  return Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).some(isSdk);
}

function isSdk(name: string): boolean {
  return SDK_FILE.test(`node_modules/${name}/`);
}

function hasSdk(folder: string): boolean {
  return SDKS.some((name) => findPackage(name, folder));
}

function findPackage(name: string, folder: string): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : findPackage(name, dirname(folder));
}
