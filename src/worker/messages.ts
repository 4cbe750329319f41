// What passes between the extension host and a thread.
export type Request = { id: number; method: string; args: unknown[] };
export type Response<Event> = { id: number; result?: unknown; error?: string } | { event: Event };
