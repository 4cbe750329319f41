// The tabs of the panel beside the diff itself. To add one, list it in OTHER_VIEWS.
import type { VNode } from 'preact';
import type { DiffPage } from '../../src/api/editor/protocol';
import { Rendered } from './rendered';
import { Reply } from './reply';

export interface View {
  title: string;
  /** The key that switches to it and back, in lower case. */
  shortcut: string;
  isOffered: (page: DiffPage) => boolean;
  Content: (props: { page: DiffPage }) => VNode;
}

export const OTHER_VIEWS: View[] = [
  { title: 'Rendered', shortcut: 'c', isOffered: ({ takesTemplate }) => takesTemplate, Content: Rendered },
  {
    title: 'Reply',
    shortcut: 'r',
    isOffered: ({ reply, hasResponse }) => reply.length > 0 || hasResponse,
    Content: Reply,
  },
];
