// Writes the table of the models that the price library lacks or has wrong, from the catalogue in pi-ai (MIT).
// usage: npm run prices [-- VERSION]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { format } from 'prettier';
import { libraryListing, rowName, type PriceRow } from '../src/core/cache/listings';
import { findModel } from '../src/core/cache/price-list/search';

interface Rates {
  input: number;
  cacheRead: number;
  output: number;
}

interface Model {
  id: string;
  type: string;
  baseUrl: string;
  contextWindow: number;
  cost: Rates & { tiers?: (Rates & { inputTokensAbove: number })[] };
}

const CATALOGUE = '@earendil-works/pi-ai';
const TABLE = 'src/core/cache/price-table.json';
const SELLERS = `anthropic openai google deepseek moonshotai moonshotai-cn kimi-coding zai minimax minimax-cn xai groq
  mistral openrouter together fireworks cerebras xiaomi meta`.split(/\s+/);

const folder = mkdtempSync(join(tmpdir(), 'prices-'));
const run = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { cwd: folder, encoding: 'utf8' }).trim();
const read = <T>(file: string): T => JSON.parse(readFileSync(join(folder, 'package', file), 'utf8')) as T;

try {
  // With no version, npm would pick the newest that claims to run on this Node.
  const version = process.argv[2] ?? run('npm', 'view', CATALOGUE, 'version');
  run('tar', 'xzf', run('npm', 'pack', '--silent', `${CATALOGUE}@${version}`));
  const { generatedAt } = read<{ generatedAt: string }>('dist/providers/data/.manifest.json');
  const models = SELLERS.flatMap((seller) =>
    Object.values(read<Record<string, Record<string, Model>>>(`dist/providers/data/${seller}.json`)),
  )
    .flatMap((byId) => Object.values(byId))
    .filter(({ type, cost }) => type === 'chat' && cost.input > 0);
  const hosts: Record<string, Record<string, PriceRow>> = {};
  const added = models.filter((model) => isLacking(model, new Date(generatedAt)));
  for (const model of added) (hosts[new URL(model.baseUrl).host] ??= {})[rowName(model.id)] ??= rowOf(model);
  const source = `${CATALOGUE} ${version} (MIT), as of ${generatedAt.slice(0, 10)}`;
  writeFileSync(TABLE, await format(JSON.stringify({ source, hosts }), { parser: 'json', printWidth: 120 }));
  console.log(`The library prices ${models.length - added.length} of ${models.length} models, and ${TABLE} the rest.`);
} finally {
  rmSync(folder, { recursive: true });
}

/** The library knows dates and hours, so it wins wherever it has this very model with a price for reads. */
function isLacking({ id, baseUrl, cost }: Model, timestamp: Date): boolean {
  const { host } = new URL(baseUrl);
  const rates = libraryListing(id, { host }, timestamp.getTime())?.ratesAt(0);
  if (!rates || (rates.read === undefined && cost.cacheRead > 0)) return true;
  if (rates.input === cost.input && rates.output === cost.output) return false;
  const matched = findModel(id, { host })?.id ?? '';
  if (rowName(matched) !== rowName(id) || id.endsWith('-latest')) return true;
  console.log(`${id} at ${baseUrl}: the library's ${rates.input} is kept, against the catalogue's ${cost.input}.`);
  return false;
}

function rowOf({ contextWindow, cost }: Model): PriceRow {
  const rates = ({ input, cacheRead, output }: Rates): PriceRow =>
    [input, cacheRead, output].map((rate) => Number(rate.toPrecision(6)) || null);
  const [tier] = cost.tiers ?? [];
  // The catalogue cuts some windows short, to keep its own client off the dearer tier.
  const window = contextWindow === tier?.inputTokensAbove ? null : contextWindow;
  return [window, ...rates(cost), ...(tier ? [tier.inputTokensAbove, ...rates(tier)] : [])];
}
