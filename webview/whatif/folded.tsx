import type { ComponentChildren, VNode } from 'preact';
import { useRemembered } from '../host';

interface Props {
  /** Names the fold, so that it is as the user left it when the page comes back. */
  name: string;
  summary: string;
  children: ComponentChildren;
}

export function Folded({ name, summary, children }: Props): VNode {
  const [isOpen, setOpen] = useRemembered(name, '', false);
  return (
    <details class="note dim" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}
