import { expect, test } from 'vitest';
import { offered } from './harness/edited';

const inPython = (code) => ({ 'a.py': `from datetime import datetime\ndef system():\n    return f"Now: {${code}}"\n` });
const inScript = (code) => ({ 'a.js': `export const system = () => \`Now: \${${code}}\`;\n` });

test.each([
  [inPython, "«datetime.now().strftime('%Y-%m-%d %H:%M (%A)')»", "datetime.now().strftime('%Y-%m-%d (%A)')"],
  [inPython, "«datetime.now().strftime('%B %d, %Y at %I:%M %p')»", "datetime.now().strftime('%B %d, %Y')"],
  [inPython, '«datetime.now()»:%A %d %B, %H:%M', 'datetime.now():%A %d %B'],
  [inPython, "«datetime.now().isoformat(timespec='seconds')»", 'datetime.now().date().isoformat()'],
  [inPython, '«datetime.now()»', 'datetime.now().date()'],
  [inScript, '«new Date().toISOString()»', 'new Date().toISOString().slice(0, 10)'],
  [inScript, '«new Date()».toUTCString()', 'new Date().toUTCString().slice(0, 16)'],
  [inScript, '«new Date()»', 'new Date().toDateString()'],
  [
    inScript,
    "«new Date().toLocaleString('en', { dateStyle: 'full', timeStyle: 'short' })»",
    "new Date().toLocaleDateString('en', { dateStyle: 'full' })",
  ],
])('clock %#: only the date is left of the clock, and the loss is stated', async (files, clock, date) => {
  const { fixes, after } = await offered(files(clock), 'dynamic-value');
  expect(after('date-only')).toEqual(files(date));
  expect(fixes.find(({ id }) => id === 'date-only').loss.kind).toBe('time-of-day');
});

test.each([
  [
    'that a log shares',
    { 'a.js': 'const now = new Date().toISOString();\nlog(now);\nconst system = `At ${«now»}`;\n' },
  ],
  ['with no date in it', inPython("«datetime.now().strftime('%H:%M')»")],
  ['that is a date already', inPython('«datetime.now().date()»')],
  ['that is a number', inScript('«Date.now()»')],
])('a clock %s keeps its time', async (_, files) => {
  expect((await offered(files, 'dynamic-value')).ids).not.toContain('date-only');
});
