import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LaunchInput } from '../../../src/capture/input/launch';
import { readRecording } from '../../../src/capture/input/recording';
import { CaptureWriter } from '../../../src/logs/store/writer';
import { fill } from '../../../src/trial/drive/values';
import { decode, tempFolder } from '../harness';

const SYSTEM = 'You are a weather assistant. Speak of sunshine, monkey puzzles and a dragon.';

/** Plays one launch. It keeps every line that would have been written on the way. */
function launch(folder = '/nowhere') {
  const input = new LaunchInput(0, folder);
  const written = [];
  const messages = [{ role: 'system', content: SYSTEM }];
  let time = 1000;
  const bytes = (text) => ({ bytes: new TextEncoder().encode(text) });
  const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  function observe(event, rest) {
    input.observe({ event: { time: (time += 10), sequence: time, ...event }, ...rest });
    written.push(...input.takeChanges());
  }
  const steps = {
    observe,
    written,
    keys: (keys, isTerminal = true) => observe({ type: 'keys', text: keys, isTerminal }),
    call(content, role = 'user') {
      messages.push({ role, content });
      input.addCall(
        { time: (time += 10), url: 'http://127.0.0.1:4000/v1/messages', request: { model: 'm-4.1', messages } },
        undefined,
      );
      written.push(...input.takeChanges());
    },
    request(target, { body = '', headers = {}, reply = '', replyHeaders = [], method = 'POST' } = {}) {
      observe({ type: 'variables', env: { APP_KEY: 'the-key-of-the-app' } });
      const rest = {
        request: bytes(text(body)),
        response: bytes(text(reply)),
        status: 200,
        replyHeaders,
        durationMs: 5,
      };
      observe({ type: 'request', port: 80, method, target, headers }, rest);
    },
    lines: () => [...new Map(written.map((line) => [line.id, line])).values()],
    inputs: () => steps.lines().flatMap((line) => line.input ?? []),
    typed: () => steps.inputs().map((one) => shown(one.text) + one.key),
  };
  return steps;
}

function shown(template) {
  const show = (part) => `<${part.standIn ?? part.field ?? (part.purpose ? 'ask' : part.variable)}>`;
  return template.map((part) => (typeof part === 'string' ? part : show(part))).join('');
}

describe('no password, cookie or token is written', () => {
  const of = (characters, minLength) => fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength: 40 });
  const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
  const token = fc.oneof(
    of(`${LETTERS}${LETTERS.toUpperCase()}0123456789-_`, 24).filter((text) => /\d.*\d.*\d/.test(text)),
    fc.uuid(),
  );
  const secret = fc.oneof(
    token,
    // Words that the prompts have by chance.
    fc.constantFrom('sunshine', 'monkey', 'dragon', 'weather', 'umbrella'),
    of(LETTERS, 9),
    of(`${LETTERS} !"#%&'*+/=\\é`, 12).map((text) => `Pw${text}9`),
    fc.integer({ min: 100_000, max: 999_999 }).map(String),
  );
  const name = fc.constantFrom(
    'password',
    'code',
    'invite',
    'pin',
    'value',
    'phrase',
    'apiKey',
    'q',
    'x',
    'data',
    'otp',
  );
  const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
  const url = encodeURIComponent;
  const QUESTION = 'Do I need an umbrella today?';

  const entrances = {
    typed: (run, value) => run.keys(`${value}\r`),
    'typed key by key': (run, value) => [...`${value}\r`].forEach((key) => run.keys(key)),
    pasted: (run, value) => run.keys(`\x1b[200~${value}\x1b[201~\r`),
    'after a command': (run, value) => run.keys(`/login ${value}\r`),
    piped: (run, value) => run.keys(`${value}\n${QUESTION}\n`, false),
    'at a prompt': (run, value) => run.observe({ type: 'line', text: value, isTerminal: true }),
    'in JSON': (run, value, field) => run.request('/login', { body: { a: [{ [field]: value }], text: QUESTION } }),
    'as a number': (run, value, field) => run.request('/login', { body: { [field]: Number(value) || value } }),
    'in a form': (run, value, field) => run.request('/login', { body: `${field}=${url(value)}`, headers: FORM }),
    'as a whole form': (run, value) => run.request('/login', { body: value, headers: FORM }),
    'as a whole body': (run, value) => run.request('/login', { body: value }),
    'in a part': (run, value, field) =>
      run.request('/login', {
        body: `--b\r\nContent-Disposition: form-data; name="${field}"\r\n\r\n${value}\r\n--b--\r\n`,
        headers: { 'content-type': 'multipart/form-data; boundary=b' },
      }),
    'in a query': (run, value, field) => run.request(`/login?${field}=${url(value)}`),
    'as a whole query': (run, value) => run.request(`/login?${url(value)}`),
    'in a path': (run, value) => run.request(`/reset/${url(value)}/x`),
    'in a header': (run, value, field) => run.request('/login', { headers: { [`x-${field.toLowerCase()}`]: value } }),
    'as a bearer': (run, value) => run.request('/login', { headers: { authorization: `Bearer ${value}` } }),
    'in a cookie': (run, value, field) => run.request('/login', { headers: { cookie: `a=1; ${field}=${url(value)}` } }),
    'given out': (run, value, field) => {
      run.request('/login', { reply: { [field]: value }, replyHeaders: [['set-cookie', `${field}=${url(value)}`]] });
      run.request('/me', { body: { [field]: value }, headers: { cookie: `${field}=${url(value)}` } });
    },
  };

  function expectAbsent(run, value) {
    const stored = JSON.stringify(run.written);
    expect(run.inputs().length).toBeGreaterThan(0);
    for (const form of [value, url(value), JSON.stringify(value).slice(1, -1)]) {
      expect(stored).not.toContain(JSON.stringify(form).slice(1, -1));
    }
  }

  test.each(Object.keys(entrances))('%s', (entrance) => {
    const property = fc.property(secret, name, fc.boolean(), (value, field, isFirst) => {
      const run = launch();
      const isTyped = /typed|past|command|piped|prompt/.test(entrance);
      const say = (text) =>
        isTyped ? run.keys(`${text}\n`, entrance !== 'piped') : run.request('/chat', { body: { text } });
      if (!isFirst) {
        say('Good morning');
        run.call('Good morning');
      }
      entrances[entrance](run, value, field);
      if (!/piped|JSON/.test(entrance)) say(QUESTION);
      run.call(`Query: ${QUESTION}`);
      expect(JSON.stringify(run.inputs())).toContain(QUESTION);
      run.written.splice(0, Infinity, ...JSON.parse(JSON.stringify(run.written).replaceAll(QUESTION, '')));
      expectAbsent(run, value);
    });
    fc.assert(property, { seed: 20, numRuns: 60 });
  });

  test('as the key of an object', () => {
    const property = fc.property(token, (value) => {
      const run = launch();
      run.request('/login', { body: { [value]: true }, reply: { [value]: { id: 'chat-number-one' } } });
      run.request('/chat/chat-number-one');
      run.call('Hello');
      expectAbsent(run, value);
    });
    fc.assert(property, { seed: 20, numRuns: 60 });
  });

  test('that a program read as a password, even if it then sends it', () => {
    const run = launch();
    run.observe({ type: 'line', text: 'yes', isSecret: true, isTerminal: true });
    run.call('yes');
    expect(run.typed()).toEqual(['<ask>\n']);
  });
});

test('a launch that calls no model leaves no line', () => {
  const run = launch();
  run.keys('exit\r');
  run.observe({ type: 'connect', port: 5432 });
  expect(run.written).toEqual([]);
});

test('commands, choices and keys are kept', () => {
  const run = launch();
  run.keys('/use openai\r/model m-4.1\r/key abc\ry\r2\r"""\r\x1b[B\r\x1b[?62;4c\x1b[<0;1;1Mhalf a li\x03/exit\r');
  run.call('Hello');
  const kept = [
    '/use openai\r',
    '/model m-4.1\r',
    '/key <ask>\r',
    'y\r',
    '2\r',
    '"""\r',
    '\x1b[B',
    '\r',
    '\x03',
    '/exit\r',
  ];
  expect(run.typed()).toEqual(kept);
});

test('a line is kept as it was after its editing', () => {
  const run = launch();
  run.keys('oops\x15wrld 😀\x7fand junk\x17moon\x01\x1b[Co\x01Hello \x05!\r');
  run.call('Hello world and moon!');
  expect(run.typed()).toEqual(['Hello world and moon!\r']);
});

test('an answer of one key is not the start of the next line', () => {
  const run = launch();
  run.keys('y');
  run.call('Done.', 'tool');
  run.keys('Go on then\r');
  run.call('Go on then');
  expect(run.typed()).toEqual(['y', 'Go on then\r']);
});

test('piped questions are kept once they are sent, wherever the pipe cut them', () => {
  const run = launch();
  run.keys('First question\nSecond que', false);
  run.keys('stion\nNever sent\n', false);
  for (const text of ['First question', 'Second question']) run.call(`Q: ${text}`);
  expect(run.typed()).toEqual(['First question\n', 'Second question\n<ask>\n']);
});

test('a request keeps its structure, and equal values get equal stand-ins', () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'app.js'), "app.post('/pupils/:name/quiz'); const admin = 'ana';");
  const run = launch(folder);
  const body = {
    user: 'ana',
    mode: 'fast',
    stream: true,
    max_tokens: 4000,
    thread: crypto.randomUUID(),
    text: 'Say "hi"',
  };
  run.request('/pupils/ana/quiz?page=2', {
    body,
    headers: { 'x-api-key': 'the-key-of-the-app', 'user-agent': 'curl' },
  });
  run.call('Say "hi"');
  run.request('/pupils/ben/quiz');
  const [first, second] = run.inputs();
  expect([first.path, second.path].map(shown)).toEqual(['/pupils/<standin1>/quiz?page=2', '/pupils/<standin3>/quiz']);
  expect(first.headers).toEqual({ 'x-api-key': [{ variable: 'APP_KEY' }] });
  const sent = JSON.parse(fill(first.body, { variables: [], replies: new Map() }));
  expect(sent).toEqual({ ...body, user: 'standin1', thread: '00000000-0000-4000-8000-000000000002' });
});

test('a name that the prompt holds is kept in every request', () => {
  const run = launch();
  run.request('/sessions', { body: { user: 'ana' } });
  run.request('/chat', { body: { user: 'ana' } });
  run.call('You speak with ana.', 'system');
  expect(run.inputs().map(({ body }) => body)).toEqual([['{"user":"ana"}'], ['{"user":"ana"}']]);
});

test('an id that the server gave out is a reference, even if it is short or the prompt holds it', () => {
  const run = launch();
  run.request('/chats', { reply: 'data: {"chat":{"id":7}}\n\n', replyHeaders: [['Location', '/runs/run-of-the-day']] });
  run.request('/chats/7/runs/run-of-the-day', { body: { chatId: 7, limit: 7 } });
  run.call('This is run-of-the-day.');
  const [, { path, body }] = run.inputs();
  expect([path, body].map(shown)).toEqual([
    '/chats/<body.chat.id>/runs/<location#3>',
    '{"chatId":<body.chat.id>,"limit":7}',
  ]);
});

test('a login is asked for, with its user', () => {
  const run = launch();
  run.request('/login', { body: { username: 'ana', password: 'secret', device: 'phone' } });
  run.call('Hello');
  expect(shown(run.inputs()[0].body)).toBe('{"username":"<ask>","password":"<ask>","device":"<standin3>"}');
});

test('a page’s files and its polling are left out', () => {
  const run = launch();
  for (const path of ['/app.js', '/status', '/status', '/status']) run.request(path, { method: 'GET' });
  run.call('Hello');
  expect(run.inputs().map(({ path }) => shown(path))).toEqual(['/status']);
});

test('services are the local ports but the provider’s and the program’s own, whose requests are no input', () => {
  const run = launch();
  run.request('/chat');
  run.call('Hello');
  for (const port of [5432, 4000, 80]) run.observe({ type: 'connect', port });
  expect(run.inputs()).toEqual([]);
  expect(run.lines().at(-1).surroundings.services).toEqual(['localhost:5432']);
});

test('input past a limit is marked as cut', () => {
  const run = launch();
  run.keys('\r'.repeat(1001));
  run.call('Hello');
  expect(run.lines().at(-1).surroundings.isCut).toBe(true);
});

test('the file gives the last form of each input of a launch, and its turns as if it had none', async () => {
  const file = join(tempFolder(), 'capture.jsonl');
  const writer = new CaptureWriter(file);
  const run = launch();
  run.call('Hello');
  run.keys('What now?\rhidden\r');
  run.call('What now?');
  writer.write({ lines: run.written });
  writer.write({ request: { model: 'm' } });
  const recording = await readRecording(file, 0);
  expect(recording.inputs.map(({ text }) => shown(text))).toEqual(['What now?', '<ask>']);
  expect(recording).toMatchObject({ isTerminal: true, isCut: false, asks: [{ name: 'CACHEBLAME_INPUT_LINE' }] });
  expect((await readRecording(file, 1)).inputs).toEqual([]);
  expect(decode(readFileSync(file, 'utf8'))).toMatchObject([{ request: { model: 'm' } }]);

  writer.write({ lines: [{ id: 'input-0-9', input: { kind: 'typed', text: 5 } }] });
  expect((await readRecording(file, 0)).isCut).toBe(true);
});
