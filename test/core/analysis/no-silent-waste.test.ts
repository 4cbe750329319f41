// The bills here come from a provider of the test's own, which counts tokens by a rule that the analysis does not share.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharesOf } from '../../../src/core/turns/unavoidable';
import { describeMisses, describeNoFindings } from '../../../src/core/view/labels';
import { reportOf } from '../../../src/core/view/report';
import { billed, MARK, prose, sessionOf, text } from '../builder';

const MINIMUM = { 'claude-sonnet-4-6': 1024, 'claude-haiku-4-5': 4096 };
const TTL = 300;
const tokensOf = (blocks) => blocks.reduce((sum, block) => sum + block.split('\n').length * 11, 0);

const agents = fc.record({
  model: fc.constantFrom(...Object.keys(MINIMUM)),
  systemLines: fc.constantFrom(40, 200, 500),
  questionLines: fc.constantFrom(2, 40),
  marksSystem: fc.boolean(),
  marksLast: fc.boolean(),
  ignoresMarks: fc.constantFrom(false, false, false, true),
  steps: fc.array(
    fc.record({
      chat: fc.nat(5),
      after: fc.constantFrom(10, 10, 10, 400, 5000),
      forgets: fc.constantFrom(false, false, false, true),
    }),
    { minLength: 2, maxLength: 9 },
  ),
});

/** Each request with its bill, how many of its tokens were sent before, and how many of those it wrote were read later. */
function traffic({ model, systemLines, questionLines, marksSystem, marksLast, ignoresMarks, steps }) {
  const chats = new Map();
  const entries = new Map();
  const requests = [];
  let now = 0;
  for (const { chat, after, forgets } of steps) {
    now += after;
    const topic = `${'abcdef'[chat].repeat(3)} ${'ghijklmno'[requests.length].repeat(3)}`;
    const before = chats.get(chat);
    const blocks = [
      ...(before ? [...before, `About ${topic}.`] : [prose('shop', systemLines)]),
      prose(topic, questionLines),
    ];
    chats.set(chat, blocks);
    const startOf = (length) => blocks.slice(0, length);
    const lengths = blocks.map((_, i) => blocks.length - i);
    const marks = [marksSystem && 1, marksLast && blocks.length].filter(Boolean);
    const isLive = (length) => now - (entries.get(startOf(length).join())?.used ?? -Infinity) <= TTL;
    const stored = ignoresMarks ? [] : marks.filter((length) => tokensOf(startOf(length)) >= MINIMUM[model]);
    const live = lengths.find((length) => isLive(length) && length <= Math.max(0, ...marks)) ?? 0;
    const hit = forgets ? 0 : live;
    const read = tokensOf(startOf(hit));
    const written = Math.max(0, tokensOf(startOf(Math.max(0, ...stored))) - read);
    const sentBefore = lengths.find((length) => requests.some((one) => one.blocks[length - 1] === blocks[length - 1]));
    const request = {
      blocks,
      after,
      marks,
      read,
      written,
      longestRead: 0,
      missedBy: [],
      repeated: tokensOf(startOf(sentBefore ?? 0)),
      forgotten: tokensOf(startOf(live)) - read,
      continues: tokensOf(before ?? []),
    };
    const writer = entries.get(startOf(live).join())?.writer;
    if (writer) writer.longestRead = Math.max(writer.longestRead, read);
    if (forgets) writer?.missedBy.push(requests.length);
    for (const length of lengths) if (length <= hit && isLive(length)) entries.get(startOf(length).join()).used = now;
    for (const length of stored) if (length > hit) entries.set(startOf(length).join(), { used: now, writer: request });
    requests.push(request);
  }
  return requests;
}

function exchangeOf({ blocks, marks, after, read, written }, model) {
  const [system, ...said] = blocks.map((block, i) => [{ ...text(block), ...(marks.includes(i + 1) ? MARK : {}) }]);
  const messages = said.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
  return {
    after,
    request: { model, system, messages },
    response: billed(read, written, tokensOf(blocks) - read - written),
  };
}

/** A size between two billed ones is an estimate. */
const leastOf = (tokens) => tokens * 0.9 - 40;

test('tokens that are repeated and not read, or written and never read, are in a finding or stated as unavoidable', () => {
  const property = fc.property(agents, (agent) => {
    const requests = traffic(agent);
    const turns = sessionOf(requests.map((request) => exchangeOf(request, agent.model))).turns();
    const { findings, totals, unavoidable } = reportOf(turns, []);
    const shares = sharesOf(turns);
    const sum = (items, figure) => items.reduce((total, item) => total + figure(item), 0);

    requests.forEach(({ repeated, read, written, longestRead, missedBy, forgotten, continues }, i) => {
      const turn = turns[i];
      const stated = (isOfWrite) =>
        sum(
          shares.filter((one) => one.turn === turn && (one.reason === 'not-continued') === isOfWrite),
          (one) => one.tokens,
        );
      expect(turn.lost + stated(false)).toBeGreaterThanOrEqual(leastOf(repeated) - read);
      const lostLater = sum(
        turns.filter((one, k) => (one.parent ?? one.sibling) === turn || missedBy.includes(k)),
        (one) => one.lost,
      );
      const neverRead = written - Math.max(0, longestRead - read);
      const isBlamed = findings.some((one) => one.cause === 'unread-write' && one.turns.includes(turn.n));
      const readByChild = sum(
        turns.filter(({ parent }) => parent === turn),
        (one) => Math.max(0, one.split.read - read),
      );
      if (!isBlamed)
        expect(stated(true) + turn.lost + lostLater + readByChild).toBeGreaterThanOrEqual(leastOf(neverRead));

      // What could have been read is never called unavoidable: a live entry, or the conversation's own long prompt.
      const avoidable = Math.max(forgotten, continues >= MINIMUM[agent.model] ? continues - read - 128 : 0);
      expect(turn.lost).toBeGreaterThanOrEqual(leastOf(avoidable + read) - read);
      if (turn.lost + turn.unreadWrite > 0) expect(findings.some((one) => one.turns.includes(turn.n))).toBe(true);
    });

    expect(sum(findings, (one) => one.wastedUsd)).toBeCloseTo(totals.wastedUsd, 9);
    expect(sum(unavoidable, (one) => one.tokens)).toBe(sum(shares, (one) => one.tokens));
    if (totals.wastedUsd > 0) expect(describeMisses(totals)).not.toMatch(/^0 /);
    if (totals.read === 0 && !findings.length)
      expect(describeNoFindings(totals, unavoidable)).toContain('reasons below');
  });
  fc.assert(property, { seed: 22, numRuns: 250 });
});
