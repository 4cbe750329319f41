/** The most bytes of one request, or of one log record, after decompression. Anthropic accepts 32 MB. */
export const MAX_RECORD_BYTES = 64 * 1024 * 1024;

/** The deepest nesting of objects and arrays. Deeper values would overflow the stack of whatever walks them. */
export const MAX_DEPTH = 256;

/** The most values in one record. Each costs far more memory than the two bytes that it can be written in. */
export const MAX_VALUES = 1_000_000;

/** The most messages or tools in one request, which is also Anthropic's limit for messages. */
export const MAX_ITEMS = 100_000;

export const TOO_LONG = `holds more than the limit of ${MAX_ITEMS / 1000},000 messages or tools`;
export const TOO_MANY = `holds more than the limit of ${MAX_VALUES / 1e6} million values`;
export const TOO_LARGE = `larger than the limit of ${MAX_RECORD_BYTES / 1024 / 1024} MB`;
export const TOO_DEEP = `nested deeper than the limit of ${MAX_DEPTH} levels`;
