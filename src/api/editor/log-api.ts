import { createWriteStream } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { diffOf, pairIn } from '../diff';
import { launchIn } from '../launch';
import { openSession } from '../session';
import { digest } from '../../core/base/digest';
import { shortCount } from '../../core/base/format';
import { parseOverrides, type PriceOverrides } from '../../core/cache/prices';
import type { Threading } from '../../core/lineage/conversations';
import { blocksOf } from '../../core/model/prompt';
import { shownPrompt } from '../../core/turns/shown';
import { rankParts } from '../../core/parts/ranking';
import { totalsOf } from '../../core/turns/totals';
import type { Turn } from '../../core/turns/turn';
import { promptText } from '../../core/view/block-text';
import { blockChunks, blocksWith } from '../../core/view/diff-view';
import { VERDICT_MARKS, VERDICT_NAMES } from '../../core/view/labels';
import type { Pair } from '../../core/view/pair';
import { hasRequest, hasResponse, replyBlocks, requestJson, responseJson } from '../../core/view/raw';
import { causeNamer } from '../../core/view/scope';
import { describeSighting, excerptAround, sightingsOf, type Sighting } from '../../core/view/search';
import { occurrencesAt, stepsFrom } from '../../core/view/steps';
import { labelOf } from '../../core/view/turn-label';
import { findConversations } from '../../logs/discovery/conversations';
import { exchangeLogLines, readExchanges } from '../../logs/export';
import { readSession } from '../../logs/session';
import { OWNER_ONLY } from '../../logs/store/files';
import { isSelfHosted } from '../../template/model';
import { summarise, type CaptureApi } from './captures';
import { FollowedLog } from './followed-log';
import { mapApi, type MapApi } from './map-api';
import { probe } from './probe';
import { jsonBytes } from '../../core/base/json-bytes';
import type { DiffPage, DiffTarget, LogApi, LogEvent } from './protocol';
import { templateApi, type TemplateApi } from './template-api';

const TOP_PARTS = 7;
const MOST_HITS = 300;

export function logApi(emit: (event: LogEvent) => void): LogApi & CaptureApi & MapApi & TemplateApi {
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
      const pair = pairIn(current().session, [], target, current().findings());
      return { pair, title: pair.earlier ? `Turn ${pair.earlier.n} → ${target.turn}` : `Turn ${target.turn}` };
    }
    const pair = pairIn(await openSession(target.files, { prices }), target.files, {});
    return { pair, title: target.files.map((file) => basename(file)).join(' → ') };
  }

  return {
    async open(source, setting, conversation = null, template = null) {
      log?.close();
      usePrices(setting);
      log = new FollowedLog(source, prices, conversation, emit, template);
      await log.open();
    },
    close() {
      log?.close();
      log = undefined;
    },
    probe,
    ...templateApi(() => log),
    choose: (conversation) => current().choose(conversation),
    conversationOf(n) {
      const turn = current().session.turns()[n - 1];
      return turn && current().scope().places.get(turn)?.conversation;
    },
    step: (from, step) => stepsFrom(current().session.turns()[(from ?? 0) - 1], current().scope())[step],
    search(text) {
      const scope = current().scope();
      const sightings = sightingsOf(text, current().session.turns());
      const isChosen = ({ turn }: Sighting): boolean => scope.places.get(turn)?.conversation === scope.chosen?.id;
      const inChosen = sightings.filter(isChosen);
      const elsewhere = sightings.filter((one) => !isChosen(one));
      const keptInChosen = mostTelling(inChosen, MOST_HITS);
      const kept = [...keptInChosen, ...mostTelling(elsewhere, MOST_HITS - keptInChosen.length)];
      const hits = kept.map((sighting) => ({
        turn: sighting.turn.n,
        event: describeSighting(sighting),
        conversation: titleAt(sighting.turn, scope) ?? '',
        excerpt: excerptAround(text, sighting.block),
      }));
      return { hits, count: sightings.length };
    },
    async setPrices(setting) {
      usePrices(setting);
      await log?.reprice(prices);
    },
    async diff(target) {
      const { pair, title } = await find(target);
      const turn = 'turn' in target ? current().session.turns()[target.turn - 1] : undefined;
      const scope = turn && current().scope();
      const page: DiffPage = {
        view: diffOf(pair),
        title,
        key: keyOf(pair),
        conversation: scope ? titleAt(turn, scope) : null,
        steps: scope ? stepsFrom(turn, scope) : null,
        occurrences: scope ? occurrencesAt(turn.n, scope.findings) : {},
        reply: replyBlocks(pair.logged.later),
        hasRequest: hasRequest(pair.logged.later),
        hasResponse: hasResponse(pair.logged.later),
        takesTemplate: turn !== undefined && isSelfHosted(turn),
        rendered: turn ? await current().template.view(pair) : null,
      };
      return { title, page: jsonBytes(page) };
    },
    chunks: async (target, blocks) => jsonBytes(blockChunks((await find(target)).pair, blocks)),
    blocksWith: async (target, text) => blocksWith((await find(target)).pair, text),
    async texts(target) {
      const { pair, title } = await find(target);
      return {
        title,
        before: pair.earlier ? promptText(shownPrompt(pair.earlier)) : '',
        after: promptText(shownPrompt(pair.later)),
      };
    },
    async json(target, side) {
      const turn = (await find(target)).pair.logged.later;
      return { turn: turn.n, text: side === 'request' ? requestJson(turn) : responseJson(turn) };
    },
    choices() {
      if (!log) return [];
      const causeOf = causeNamer(log.findings());
      return log.scope().turns.map((turn) => choiceOf(turn, causeOf(turn)?.title));
    },
    async whatIf() {
      const page = await current().replays.page();
      return page && jsonBytes(page);
    },
    place: (placements) => current().replays.place(placements),
    paths: () => [...current().paths],
    async exportLog(file, paths = [...current().paths]) {
      const { exchanges } = await readExchanges(paths);
      const sources = new Set([...paths, ...exchanges.map(({ source }) => source.file)].map((path) => resolve(path)));
      if (sources.has(resolve(file))) throw new Error('Choose another file: the export would replace the log itself.');
      await pipeline(exchangeLogLines(exchanges), createWriteStream(file, { mode: OWNER_ONLY }));
      return exchanges.length;
    },
    ...mapApi(current),
    summarise,
    sentFrom: (turn) => current().session.turns()[turn - 1]?.call.exchange.sentFrom,
    launch: (finding) =>
      launchIn(
        current().session.turns(),
        current()
          .findings()
          .find(({ id }) => id === finding),
      ),
    topParts() {
      const { parts } = rankParts(log?.scope().turns ?? []);
      return { parts: parts.slice(0, TOP_PARTS), count: parts.length };
    },
    async totals(path, setting) {
      usePrices(setting);
      return totalsOf((await readSession([path], prices, undefined, { skipsRecords: true })).turns());
    },
    discover: (places) => findConversations(places),
  };
}

function choiceOf(turn: Turn, cause: string | undefined): { n: number; label: string; description: string } {
  const { n, verdict, prompt, split } = turn;
  const outcome = `${VERDICT_MARKS[verdict]} ${cause ?? VERDICT_NAMES[verdict]}`;
  const facts = [labelOf(turn).text, outcome, prompt.model, `${shortCount(split.prompt)} tokens`];
  return { n, label: `Turn ${n}`, description: facts.filter(Boolean).join(' · ') };
}

/** A common word comes again on every turn, which must not crowd out where it comes and goes. */
function mostTelling(sightings: Sighting[], most: number): Sighting[] {
  const changes = sightings.filter(({ event }) => event !== 'again');
  const repeats = sightings.filter(({ event }) => event === 'again');
  return [...changes, ...repeats].slice(0, most).sort((a, b) => a.turn.n - b.turn.n);
}

function titleAt(turn: Turn, { conversations, places }: Threading): string | null {
  const own = places.get(turn)?.conversation;
  return conversations.length > 1 ? (conversations.find(({ id }) => id === own)?.title ?? null) : null;
}

function keyOf({ earlier, later }: Pair): string {
  const blocks = [...(earlier ? blocksOf(shownPrompt(earlier)) : []), ...blocksOf(shownPrompt(later))];
  return digest(`${earlier?.n} ${later.n} ${blocks.map(({ content }) => content.hash).join()}`);
}
