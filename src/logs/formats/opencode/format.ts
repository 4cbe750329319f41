import { asArray, asObject, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import type { Source } from '../../../core/model/exchange';
import { type FileContext, type Format, NoRequest } from '../../decoding/format';
import { ROWS } from '../../json/layouts';
import { timeOf } from '../../times/time';
import { callsOf, type OpenCodeMessage, type OpenCodeSession } from './calls';

/**
 * OpenCode's export, its database, the file for each message and part that older versions stored, and the events of
 * `opencode run --format json`. Only the set of a session's messages shows their order, so calls are made at the end.
 */
export function openCode(): Format {
  const sessions = new Map<string, OpenCodeSession>();
  const changed = new Set<OpenCodeSession>();
  let opened: FileContext | undefined;

  function sessionOf(id: string): OpenCodeSession {
    const session = sessions.get(id) ?? { id, messages: new Map<Json | undefined, OpenCodeMessage>() };
    sessions.set(id, session);
    changed.add(session);
    return session;
  }

  function messageOf(session: OpenCodeSession, id: Json | undefined, source: Source): OpenCodeMessage {
    const message = session.messages.get(id) ?? { source, info: {}, parts: new Map<Json | undefined, JsonObject>() };
    session.messages.set(id, message);
    return message;
  }

  function addMessage(session: OpenCodeSession, record: JsonObject, source: Source): void {
    const info = asObject(record.info ?? record);
    const message = messageOf(session, info.id ?? session.messages.size, source);
    message.info = info;
    message.source = source;
    message.created = timeOf(at(info, 'time', 'created'));
    for (const [index, part] of asArray(record.parts).entries())
      message.parts.set(at(part, 'id') ?? index, asObject(part));
  }

  function add(record: JsonObject, source: Source): void {
    const id = sessionIdOf(record);
    if (id === undefined) throw new NoRequest();
    const session = sessionOf(id);
    const part = asObject(record.part ?? record);
    if (part.messageID) {
      const message = messageOf(session, part.messageID, source);
      message.parts.set(part.id, part);
      message.created ??= timeOf(record.timestamp);
    } else if (record.messages) {
      session.title = asString(at(record, 'info', 'title'));
      for (const message of asArray(record.messages)) addMessage(session, asObject(message), source);
    } else if (record.id === id) session.title = asString(record.title);
    else addMessage(session, record, source);
  }

  return {
    recognises: (record) => sessionIdOf(record) !== undefined,
    open(context) {
      context.expect(ROWS);
      opened = context;
      return (record, line) => add(record, { file: context.file, line });
    },
    settle() {
      for (const session of changed) {
        for (const call of callsOf(session, opened?.emptyRecord)) opened?.outbox.add(call);
      }
      changed.clear();
    },
    forget(file) {
      for (const session of sessions.values()) {
        for (const [id, { source }] of session.messages) if (source.file === file) session.messages.delete(id);
      }
    },
  };
}

/** Of an export, a session, a message with or without its parts, a part, or an event. */
function sessionIdOf(record: JsonObject): string | undefined {
  const info = asObject(record.info ?? record);
  const isOwn = at(info, 'time', 'created') !== undefined || (record.part ?? record.messageID) !== undefined;
  if (!isOwn && !(record.info && Array.isArray(record.messages))) return undefined;
  const id = asString(info.sessionID ?? info.id);
  return id?.startsWith('ses_') ? id : undefined;
}
