import '@vscode/codicons/dist/codicon.css';
import type { VNode } from 'preact';

/** A codicon. It always stands beside words, so a screen reader passes over it. */
export function Icon({ name, tone = '' }: { name: string; tone?: string }): VNode {
  return <span class={`codicon codicon-${name} ${tone}`} aria-hidden="true" />;
}
