// Tells the fixed words of a path from the values in it. A router keeps that to itself, but its source spells them out.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';

/** The routes that frameworks bring along, and those that are put together from single words. */
const COMMON = `a2a agent agents api apps ask assistant assistants auth batch chat chats completions conversation
  conversations create delete docs events generate graphql health history index.html invoke login logout mcp me message
  messages models new playground query reset responses rpc run run_sse runs search send session sessions state status
  stream stream_events threads token trpc user users wait webhook`.split(/\s+/);

const SOURCES = '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,py}';
/** Tests have paths with values in them. */
const LEFT_OUT = ['**/{node_modules,site-packages,venv,test,tests,__tests__,e2e}/**', '**/{test_*,*.test.*,*.spec.*}'];
const MOST_FILES = 5000;
const LARGEST_FILE_BYTES = 500_000;
const MOST_FOLDER_DEPTH = 8;

const WORD = /^(?:[a-z]+(?:[_.-][a-z]+|[A-Z][a-z]+)*|v\d{1,2}(?:alpha|beta)?)$/;

/** The words that stand beside a slash in a project's source, or in the path of one of its files. */
export class RouteWords {
  private words: Set<string> | undefined;

  constructor(private readonly folder: string) {}

  has(segment: string): boolean {
    if (COMMON.includes(segment)) return true;
    if (!WORD.test(segment)) return false;
    this.words ??= this.read();
    return this.words.has(segment);
  }

  private read(): Set<string> {
    const words = new Set<string>();
    const files = globSync(SOURCES, {
      cwd: this.folder,
      ignore: LEFT_OUT,
      deep: MOST_FOLDER_DEPTH,
      followSymbolicLinks: false,
    });
    for (const file of files.slice(0, MOST_FILES)) {
      const text = `/${file.replace(/\.\w+$/, '')} ${sourceOf(join(this.folder, file))}`;
      for (const run of text.split(/[\s"'`]+/)) {
        if (run.includes('/')) for (const word of run.match(/[\w.-]+/g) ?? []) words.add(word);
      }
    }
    return words;
  }
}

function sourceOf(file: string): string {
  try {
    return statSync(file).size > LARGEST_FILE_BYTES ? '' : readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
