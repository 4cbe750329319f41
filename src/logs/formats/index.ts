import type { Format } from '../format';
import { capture } from './capture';
import { claudeDump } from './claude/dump';
import { claudeTrace } from './claude-trace';
import { claudeTranscript } from './claude/transcript';
import { codexRollout } from './codex/format';
import { exchangeLog } from './exchange/format';
import { har } from './har';
import { litellm } from './litellm';

/** The most particular first: a LiteLLM log or a dumped body would also pass as a bare request. */
export function createFormats(): Format[] {
  return [capture, claudeTranscript(), claudeDump(), codexRollout(), har, claudeTrace, litellm, exchangeLog];
}

export const SUPPORTED =
  'Cacheblame reads exchange logs and request bodies (JSON or JSON Lines), its own captures, Claude Code transcripts ' +
  'and raw body dumps, Codex rollouts, HAR files, claude-trace logs and LiteLLM completion logs.';
