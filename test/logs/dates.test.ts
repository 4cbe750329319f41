import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith, readerOf, readText } from './folder';
import { body, jsonl } from './samples';

const timed = (times, key = 'time') => jsonl(times.map((time, i) => ({ [key]: time, request: body(i) })));
const timesOf = ({ exchanges }) => exchanges.map(({ time, whyNoTime }) => whyNoTime ?? new Date(time).toJSON());

test.each([
  '2026-05-21T09:00:07.250Z',
  '2026-05-21T09:00:07.250123',
  '2026-05-21T09:00:07.25z',
  '2026-05-21 11:00:07,250+02:00',
  '2026-05-21 14:30:07.250 +0530',
  '2026-05-21 05:30:07.250 -0330',
  '2026-05-21 04:00:07.25-05',
  '2026-05-21T11:00:07.25+02:00[Europe/Berlin]',
  '2026-05-21 11:00:07.25 Europe/Berlin',
  '2026-05-21 09:00:07.25 +0000 UTC',
  '2026-05-21 11:00:07.25 CEST',
  '2026/5/21 18:00:07.25 JST',
  '2026/05/21 9:00:07.250 AM',
  '2026年5月21日 9:00:07.250',
  '5/21/2026, 2:00:07.250\u202fPM GMT+5',
  '21.05.2026 09:00:07,250',
  '21/May/2026:09:00:07.250 +0000',
  '20260521T090007.250Z',
  'Thu, 21 May 2026 09:00:07.250 GMT',
  'Thu May 21 05:00:07.250 EDT 2026',
  'Thu May 21 2026 11:00:07.250 GMT+0200 (Central European Summer Time)',
  'May 21st, 2026 at 9:00:07.250 AM',
  1779354007.25,
  '1779354007250',
  1779354007250000,
  1779354007250000000,
])('reads the time %s', async (time) => {
  const seen = await readText(timed([time]));
  expect([timesOf(seen), seen.exchanges[0].coarseTime]).toEqual([['2026-05-21T09:00:07.250Z'], undefined]);
});

test.each(['turn 12', '2026-13-45T00:00:00Z', '09:15:00', '2026-05-21 09:00 XYZT', '2026-05-21', 2.5, -1, 1e300])(
  '%s is no time, and the turn says so',
  async (time) => expect(timesOf(await readText(timed([time])))).toEqual(['unreadable']),
);

test.each(['ts', 'created_at', '@timestamp', 'startTime', 'asctime'])('finds the time under %s', async (key) => {
  const [{ time, request }] = (await readText(jsonl([{ [key]: '12/30/2026, 12:15:00 AM', ...body(0) }]))).exchanges;
  expect([time, request]).toEqual([Date.UTC(2026, 11, 30, 0, 15), body(0)]);
});

test.each([
  '2026-12-30 09:15:00,000 - app - INFO - ',
  '[2026-12-30T09:15:00Z] ',
  'INFO 4711 12/30/2026 09:15:00 AM request: ',
  'llm 1798622100 ',
])('finds the time in the prefix %s', async (prefix) => {
  expect(timesOf(await readText(prefix + jsonl([body(0)])))).toEqual(['2026-12-30T09:15:00.000Z']);
});

test('a later date settles day and month for the whole file', async () => {
  const path = folderWith({ log: timed(['12/01/2027 23:50', '01/01/2027 10:00']) })('log');
  const { reader, seen } = readerOf([path], { live: true });
  await reader.read();
  expect(timesOf(seen)).toEqual(['ambiguous', '2027-01-01T10:00:00.000Z']);
  appendFileSync(path, timed(['13/01/2027 00:10']));
  await reader.read();
  expect(timesOf(seen)).toEqual(['2027-01-12T23:50:00.000Z', '2027-01-01T10:00:00.000Z', '2027-01-13T00:10:00.000Z']);
});

test('between dots the day comes first', async () => {
  expect(timesOf(await readText(timed(['05.01.2027, 10:00:00'])))).toEqual(['2027-01-05T10:00:00.000Z']);
});
