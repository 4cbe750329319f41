/** A large value that the extension host only passes on to a webview. As bytes it needs no escaping there. */
export type JsonBytes<T> = Uint8Array & { readonly of?: T };

export function jsonBytes<T>(value: T): JsonBytes<T> {
  return new TextEncoder().encode(JSON.stringify(value));
}
