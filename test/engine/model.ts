// A model that is just enough for a real engine to serve and cache. Each byte is one token. Its layers add nothing, so
// the next token depends on the last one alone, and it answers every prompt with the same reply.
import { gguf, type Metadata, type Tensor } from './gguf';

export interface ModelOptions {
  /** The text of its chat template, which ends a message with `<|im_end|>`. */
  template: string;
  /** What it always says. Each piece becomes one token, so each must be unlike the others and longer than a byte. */
  reply?: string[];
  /** One layer keeps a running state, so the engine can resume a prompt only at its checkpoints. */
  isRecurrent?: boolean;
}

export const PLAIN_REPLY = ['Bench', ' four', ' holds', ' those', ' seedlings,', ' watered', ' since', ' dawn.'];
export const REASONED_REPLY = ['<think>', '\nMy notes', ' name the bench.\n', '</think>', '\n\nBench', ' four.'];

const WIDTH = 64;
const CONTROL_TOKENS = ['<|im_start|>', '<|im_end|>'];
const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4 };

export function tinyModel({ template, reply = PLAIN_REPLY, isRecurrent = false }: ModelOptions): Buffer {
  if (new Set(reply).size < reply.length || reply.length >= WIDTH) {
    throw new Error(`A reply has fewer than ${WIDTH} pieces, and no two alike.`);
  }
  // The engine wants at least one merge. No prompt holds two zero bytes.
  const bytes = byteTokens();
  const ordinary = [...bytes, `${bytes[0]}${bytes[0]}`];
  const tokens = [...ordinary, ...CONTROL_TOKENS, ...reply];
  const end = tokens.indexOf('<|im_end|>');
  const architecture = isRecurrent ? 'lfm2' : 'qwen3';
  const metadata: Metadata = {
    'general.architecture': architecture,
    [`${architecture}.context_length`]: 32_768,
    [`${architecture}.embedding_length`]: WIDTH,
    [`${architecture}.feed_forward_length`]: WIDTH,
    [`${architecture}.block_count`]: isRecurrent ? 2 : 1,
    [`${architecture}.attention.head_count`]: 1,
    [`${architecture}.attention.head_count_kv`]: isRecurrent ? [1, 0] : 1,
    [`${architecture}.attention.layer_norm_rms_epsilon`]: 1e-6,
    [`${architecture}.attention.key_length`]: WIDTH,
    [`${architecture}.attention.value_length`]: WIDTH,
    // Any base will do, but it must be stored as a float.
    [`${architecture}.rope.freq_base`]: 10_000.5,
    ...(isRecurrent && { 'lfm2.shortconv.l_cache': 3 }),
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'qwen2',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': [
      ...ordinary.map(() => TOKEN_TYPE.normal),
      ...CONTROL_TOKENS.map(() => TOKEN_TYPE.control),
      ...reply.map(() => TOKEN_TYPE.userDefined),
    ],
    'tokenizer.ggml.merges': [`${bytes[0]} ${bytes[0]}`],
    'tokenizer.ggml.bos_token_id': end,
    'tokenizer.ggml.eos_token_id': end,
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': template,
  };
  return gguf(metadata, {
    ...recital(tokens.length, reply.length, end),
    [isRecurrent ? 'token_embd_norm.weight' : 'output_norm.weight']: filled([WIDTH], 1),
    ...attentionLayer(0),
    ...(isRecurrent && convolutionLayer(1)),
  });
}

/** GPT-2's spelling of the bytes: a printable one stands for itself, and the others are numbered from U+0100. */
function byteTokens(): string[] {
  let next = 0x100;
  return Array.from({ length: 256 }, (_, byte) => {
    const isPrintable = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
    return String.fromCodePoint(isPrintable ? byte : next++);
  });
}

/** A token's embedding says how many pieces of the reply are said, and the output names the piece after those. */
function recital(vocabulary: number, pieces: number, end: number): Record<string, Tensor> {
  const firstPiece = vocabulary - pieces;
  const embedding = filled([WIDTH, vocabulary], 0);
  const output = filled([WIDTH, vocabulary], 0);
  for (let token = 0; token < vocabulary; token++) {
    const said = Math.max(0, token - firstPiece + 1);
    embedding.values[token * WIDTH + said] = 1;
    const next = said === pieces ? end : firstPiece + said;
    output.values[next * WIDTH + said] = 10;
  }
  return { 'token_embd.weight': embedding, 'output.weight': output };
}

function attentionLayer(index: number): Record<string, Tensor> {
  const square = [WIDTH, WIDTH];
  const projections = { attn_q: square, attn_k: square, attn_v: square, attn_output: square };
  return layer(index, { ...projections, attn_q_norm: [WIDTH], attn_k_norm: [WIDTH] });
}

function convolutionLayer(index: number): Record<string, Tensor> {
  return layer(index, {
    'shortconv.conv': [3, WIDTH],
    'shortconv.in_proj': [WIDTH, 3 * WIDTH],
    'shortconv.out_proj': [WIDTH, WIDTH],
  });
}

function layer(index: number, mixer: Record<string, number[]>): Record<string, Tensor> {
  const square = [WIDTH, WIDTH];
  const shapes = {
    ...mixer,
    attn_norm: [WIDTH],
    ffn_norm: [WIDTH],
    ffn_gate: square,
    ffn_up: square,
    ffn_down: square,
  };
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [`blk.${index}.${name}.weight`, filled(shape, 0)]),
  );
}

function filled(shape: number[], value: number): Tensor {
  return { shape, values: new Float32Array(shape.reduce((size, length) => size * length)).fill(value) };
}
