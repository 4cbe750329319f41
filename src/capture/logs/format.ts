import type { Exchange } from '../../core/exchange';
import type { Json, JsonObject } from '../../core/json';

/** What a decoder is given of the file that it reads. */
export interface FileContext {
  file: string;
  emit(exchange: Exchange): void;
  /** A body as an object, whether it was logged as one or as JSON text. */
  body(value: Json | undefined): JsonObject | undefined;
}

export interface Decoder {
  /** Throws an Error to have the record skipped, with its message as the reason. */
  record(record: JsonObject, line: number): void;
  /** All that the file holds for now has been read. More records may follow. */
  flush?(): void;
}

/** The first record that a format recognises decides how its whole file is read. */
export interface Format {
  recognises(record: JsonObject, context: FileContext): boolean;
  open(context: FileContext): Decoder;
}
