import { buffer } from 'node:stream/consumers';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import { generateText, streamText } from 'ai';
import OpenAI from 'openai';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { provider, proxy, send } from './harness';

const prompt = 'Grüße 🚲';
const messages = [{ role: 'user', content: prompt }];
const claude = { model: 'claude-sonnet-4-6', max_tokens: 9, messages };
const gpt = { model: 'gpt-5.6-terra' };
const gemini = { model: 'gemini-2.5-pro', contents: prompt };
const google = () => new GoogleGenAI({ apiKey: 'offline', vertexai: false }).models;

/** Each finds the proxy by its environment variable alone, and gives the text of the reply. */
const CLIENTS = {
  Anthropic: async () => (await new Anthropic().messages.create(claude)).content[0].text,
  'Anthropic, streaming': () => new Anthropic().messages.stream(claude).finalText(),
  'OpenAI Responses': async () => (await new OpenAI().responses.create({ ...gpt, input: prompt })).output_text,
  'OpenAI Responses, streaming': async () =>
    (await new OpenAI().responses.stream({ ...gpt, input: prompt }).finalResponse()).output[0].content[0].text,
  'OpenAI Chat': async () =>
    (await new OpenAI().chat.completions.create({ ...gpt, messages })).choices[0].message.content,
  'OpenAI Chat, streaming': () => new OpenAI().chat.completions.stream({ ...gpt, messages }).finalContent(),
  Google: async () => (await google().generateContent(gemini)).text,
  'Google, streaming': async () => {
    let text = '';
    for await (const chunk of await google().generateContentStream(gemini)) text += chunk.text;
    return text;
  },
  'AI SDK on Anthropic': async () => (await generateText({ model: createAnthropic()(claude.model), prompt })).text,
  'AI SDK on Anthropic, streaming': () => streamText({ model: createAnthropic()(claude.model), prompt }).text,
  'AI SDK on OpenAI': async () => (await generateText({ model: createOpenAI()(gpt.model), prompt })).text,
  'AI SDK on OpenAI, streaming': () => streamText({ model: createOpenAI()(gpt.model), prompt }).text,
};

test.each(Object.entries(CLIENTS))(
  '%s: both sides see the same bytes, and the turn is recorded',
  async (_name, ask) => {
    const offline = await startOfflineProvider();
    onTestFinished(offline.stop);
    const answers = [];
    const upstream = await provider(async (response, { url, headers, body }) => {
      const answer = await send(offline.origin + url, { headers, body });
      answers.push(answer.body);
      response.writeHead(answer.status, { 'content-type': answer.headers['content-type'] }).end(answer.body);
    });
    const { env, records } = await proxy(upstream.url);

    const calls = [];
    const realFetch = fetch;
    for (const name of Object.keys(process.env))
      if (/^(ANTHROPIC|OPENAI|GOOGLE|GEMINI)_/.test(name)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries({ ANTHROPIC_API_KEY: 'offline', OPENAI_API_KEY: 'offline', ...env }))
      vi.stubEnv(name, value);
    vi.stubGlobal('fetch', async (url, init) => {
      expect(String(url)).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/cacheblame\//);
      const response = await realFetch(url, init);
      const headers = Object.fromEntries(new Headers(init.headers));
      calls.push({ headers, body: Buffer.from(init.body), answer: buffer(response.clone().body) });
      return response;
    });
    onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());

    const text = await ask();
    expect(text).toContain('scripted reply');
    expect(calls).toHaveLength(1);
    const [{ headers, body, answer }] = calls;
    expect(upstream.seen).toMatchObject([{ headers, body, url: expect.stringMatching(/^\/v1/) }]);
    expect([await answer]).toEqual(answers);

    const [turn] = await records();
    expect(JSON.stringify(turn.request)).toBe(body.toString());
    expect(JSON.stringify(turn.response)).toContain(text);
  },
);
