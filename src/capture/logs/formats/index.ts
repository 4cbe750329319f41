import type { Format } from '../format';
import { exchangeLog } from './exchange-log';

export const FORMATS: Format[] = [exchangeLog];

export const SUPPORTED =
  'Cacheblame reads exchange logs and request bodies (JSON or JSON Lines), its own captures, Claude Code transcripts ' +
  'and raw body dumps, Codex rollouts, HAR files, claude-trace logs and LiteLLM completion logs.';
