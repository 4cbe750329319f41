import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { send } from '../host';

/** A question or an obstacle. It takes the focus when it appears, but none of its buttons does: Enter runs nothing. */
export function Card({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const card = useRef<HTMLElement>(null);
  useEffect(() => card.current?.focus(), []);
  const closeOnEscape = ({ key }: KeyboardEvent): void => {
    if (key === 'Escape') send({ type: 'dismiss' });
  };
  return (
    <section ref={card} class="card" tabIndex={-1} aria-label={title} onKeyDown={closeOnEscape}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
