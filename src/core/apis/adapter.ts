import type { JsonObject } from '../base/json';
import type { Block } from '../model/block';
import type { Exchange } from '../model/exchange';
import type { Layers, Param, Prompt } from '../model/prompt';
import type { BlockStore } from './block-store';

/** One request as it was sent. A delta request holds only its new messages. */
export interface Sent extends Layers {
  params: Param[];
  caching: Prompt['caching'];
  /** What a delta request continues: a response, or a conversation that the provider stores. */
  base?: { id: string; path: string };
}

/** One wire format. */
export interface Adapter {
  request(exchange: Exchange, store: BlockStore): Sent;
  /** The response as the blocks that a later request would replay. */
  reply(response: JsonObject, store: BlockStore): Block[];
}
