import { createWriteStream } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { findConversations } from '../logs/discover';
import { exchangeLogLines, readExchanges } from '../logs/export';
import { readSession } from '../logs/session';
import { OWNER_ONLY } from '../capture/store/files';
import { parseOverrides, type PriceOverrides } from '../core/cache/prices';
import { digest } from '../core/digest';
import { shortCount } from '../core/format';
import { blocksOf } from '../core/prompt';
import { promptText } from '../core/view/blocks';
import { blockChunks, diffView } from '../core/view/diff-view';
import { VERDICT_MARKS } from '../core/view/labels';
import { neighboursOf } from '../core/view/overview';
import { filePair, pairOf, type Pair } from '../core/view/pair';
import { summarise, type CaptureApi } from './captures';
import { FollowedLog } from './followed-log';
import { jsonBytes, type DiffPage, type DiffTarget, type LogApi, type LogEvent } from './protocol';

export function logApi(emit: (event: LogEvent) => void): LogApi & CaptureApi {
  let log: FollowedLog | undefined;
  let prices: PriceOverrides = {};

  function current(): FollowedLog {
    if (!log) throw new Error('Open a log first.');
    return log;
  }

  /** A faulty setting is reported, and the listed prices apply. */
  function usePrices(setting: unknown): void {
    try {
      prices = parseOverrides(setting);
    } catch (error) {
      prices = {};
      emit({ type: 'error', message: `The setting cacheblame.prices is not used. ${(error as Error).message}` });
    }
  }

  async function find(target: DiffTarget): Promise<{ pair: Pair; title: string }> {
    if ('turn' in target) {
      const pair = pairOf(current().session, target.turn, target.against);
      return { pair, title: pair.earlier ? `Turn ${pair.earlier.n} → ${target.turn}` : `Turn ${target.turn}` };
    }
    const session = await readSession(target.files, prices);
    const { turn, against } = filePair(session.turns(), ...target.files);
    return { pair: pairOf(session, turn, against), title: target.files.map((file) => basename(file)).join(' → ') };
  }

  return {
    async open(source, setting) {
      log?.close();
      usePrices(setting);
      log = new FollowedLog(source, prices, emit);
      await log.open();
    },
    close() {
      log?.close();
      log = undefined;
    },
    async setPrices(setting) {
      usePrices(setting);
      log?.session.setPrices(prices);
      await log?.publish();
    },
    async diff(target) {
      const { pair, title } = await find(target);
      const alone = { previous: null, next: null, nextMiss: null };
      const page: DiffPage = {
        view: diffView(pair),
        title,
        key: keyOf(pair),
        ...('turn' in target ? neighboursOf(current().session.turns(), target.turn) : alone),
      };
      return { title, page: jsonBytes(page) };
    },
    chunks: async (target, block) => jsonBytes(blockChunks((await find(target)).pair, block)),
    async texts(target) {
      const { pair, title } = await find(target);
      return {
        title,
        before: pair.earlier ? promptText(pair.earlier.prompt) : '',
        after: promptText(pair.later.prompt),
      };
    },
    choices: () =>
      (log?.session.turns() ?? []).map(({ n, verdict, faults, prompt, split }) => ({
        n,
        label: `Turn ${n}`,
        description: [
          `${VERDICT_MARKS[verdict]} ${verdict}`,
          faults[0]?.title,
          prompt.model,
          `${shortCount(split.prompt)} tokens`,
        ]
          .filter(Boolean)
          .join(' · '),
      })),
    whatIf: async () => jsonBytes(await current().replays.page()),
    place: (placements) => current().replays.place(placements),
    saving: (finding) => current().replays.saving(finding),
    async exportLog(file, paths = [...current().paths]) {
      const { exchanges } = await readExchanges(paths);
      const sources = new Set([...paths, ...exchanges.map(({ source }) => source.file)].map((path) => resolve(path)));
      if (sources.has(resolve(file))) throw new Error('Choose another file: the export would replace the log itself.');
      await pipeline(exchangeLogLines(exchanges), createWriteStream(file, { mode: OWNER_ONLY }));
      return exchanges.length;
    },
    summarise,
    sentFrom: (turn) => current().session.turns()[turn - 1]?.call.exchange.sentFrom,
    discover: (places) => findConversations(places),
  };
}

function keyOf({ earlier, later }: Pair): string {
  const blocks = [earlier, later].flatMap((turn) => (turn ? blocksOf(turn.prompt) : []));
  return digest(`${earlier?.n} ${later.n} ${blocks.map(({ content }) => content.hash).join()}`);
}
