// Writes version 3 of the GGUF format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

const TYPE = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9 };
const FLOAT32_TENSOR = 0;
const ALIGNMENT = 32;

/** A whole number is stored as `uint32`, any other as `float32`, and those in a list as `int32`. */
export type Metadata = Record<string, string | number | boolean | string[] | number[]>;

export interface Tensor {
  /** The length of a row comes first. */
  shape: number[];
  values: Float32Array;
}

export function gguf(metadata: Metadata, tensors: Record<string, Tensor>): Buffer {
  const header = [Buffer.from('GGUF'), uint32(3), uint64(Object.keys(tensors).length)];
  header.push(uint64(Object.keys(metadata).length));
  for (const [key, value] of Object.entries(metadata)) header.push(string(key), typed(value));

  const data: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, values }] of Object.entries(tensors)) {
    header.push(string(name), uint32(shape.length), ...shape.map(uint64), uint32(FLOAT32_TENSOR), uint64(offset));
    const bytes = aligned(Buffer.from(values.buffer));
    data.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}

function typed(value: Metadata[string]): Buffer {
  if (Array.isArray(value)) {
    const type = typeof value[0] === 'string' ? TYPE.string : TYPE.int32;
    const items = value.map((item) => (typeof item === 'string' ? string(item) : uint32(item)));
    return Buffer.concat([uint32(TYPE.array), uint32(type), uint64(value.length), ...items]);
  }
  if (typeof value === 'string') return Buffer.concat([uint32(TYPE.string), string(value)]);
  if (typeof value === 'boolean') return Buffer.concat([uint32(TYPE.boolean), Buffer.of(Number(value))]);
  if (Number.isInteger(value)) return Buffer.concat([uint32(TYPE.uint32), uint32(value)]);
  return Buffer.concat([uint32(TYPE.float32), Buffer.from(Float32Array.of(value).buffer)]);
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function string(text: string): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([uint64(bytes.length), bytes]);
}

function aligned(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}
