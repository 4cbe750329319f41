import { once } from '../../core/base/memoise';
import type { SourceFile } from '../syntax/tree';
import { adk } from './adk';
import { aiSdk } from './ai-sdk';
import { anthropic } from './anthropic';
import { bedrock } from './bedrock';
import type { Framework } from './framework';
import { google } from './google';
import { http } from './http';
import { langchain } from './langchain';
import { litellm } from './litellm';
import { llamaindex } from './llamaindex';
import { mastra } from './mastra';
import { openai } from './openai';
import { openaiAgents } from './openai-agents';
import { pydanticAi } from './pydantic-ai';
import { sql } from './sql';

/** Where two know a call, the first counts. */
const FRAMEWORKS: Framework[] = [
  anthropic,
  openai,
  google,
  bedrock,
  litellm,
  aiSdk,
  mastra,
  openaiAgents,
  adk,
  pydanticAi,
  llamaindex,
  langchain,
  http,
  sql,
];

/** The frameworks that a file may have requests or prompts of. */
export const frameworksOf = once((file: SourceFile): Framework[] =>
  file.grammar ? FRAMEWORKS.filter(({ hint }) => hint.test(file.text)) : [],
);
