import { useLayoutEffect } from 'preact/hooks';

const SCROLLING = ['PageDown', 'PageUp', 'ArrowDown', 'ArrowUp', 'Home', 'End'];

interface Keys {
  /** By the key's name, for keys that are pressed alone and outside the find box. */
  plain: Record<string, () => void>;
  find: () => void;
  escape: () => void;
}

export function useKeys({ plain, find, escape }: Keys): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
      if (altKey || shiftKey) return;
      if (ctrlKey || metaKey) {
        if (key !== 'f') return;
        event.preventDefault();
        return find();
      }
      if (key === 'Escape') return escape();
      if (target instanceof HTMLInputElement && !key.startsWith('Page')) return;
      // The blocks scroll, wherever in the page the focus is.
      const main = document.querySelector('main');
      if (SCROLLING.includes(key) && !main?.contains(target as Node)) main?.focus({ preventScroll: true });
      plain[key]?.();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  });
}
