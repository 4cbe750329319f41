// What the finders of each agent's logs share.
import { readdir } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { isInside } from '../../system/paths';
import type { Listed } from '../files/listing';
import { Tail } from '../files/tail';
import { Unpacker } from '../files/unpack';

export interface FoundConversation {
  path: string;
  client: 'claude-code' | 'cline' | 'codex' | 'copilot' | 'gemini-cli' | 'kilo-code' | 'opencode' | 'pi' | 'roo-code';
  /** Untrusted text, on one line. */
  title: string;
  /** Epoch milliseconds. */
  modified: number;
}

export interface Places {
  home: string;
  env: Record<string, string | undefined>;
  workspaces: string[];
  /** The folder in which the editor's extensions keep their data of this workspace. */
  storage?: string;
  /** The folder in which they keep their data of all workspaces. */
  globalStorage?: string;
}

/** An agent that keeps each conversation in a file. */
export interface Client {
  id: FoundConversation['client'];
  /** The files and folders that may hold its conversations in `roots`. */
  paths(places: Places, roots: string[]): string[] | Promise<string[]>;
  name: RegExp;
  /** Undefined for a conversation that ran elsewhere. */
  title(listed: Listed, roots: string[]): Promise<string | undefined>;
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

/** At least `length` bytes of a file's text, where it has so many. */
export async function bytesOf({ file, stats }: Listed, length: number, start = 0): Promise<Buffer> {
  const tail = new Tail(file);
  tail.offset = start;
  let bytes = Buffer.alloc(0);
  for await (const chunk of new Unpacker().read(tail.read(stats, Buffer.allocUnsafe(length)))) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= length) break;
  }
  return bytes;
}

export function isInWorkspace(folder: string | undefined, roots: string[]): boolean {
  return folder !== undefined && isAbsolute(folder) && roots.some((root) => isInside(folder, root));
}
