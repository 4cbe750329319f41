// The map's small controls. They are plain elements, since the report has no toolkit.
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { useShared } from './shared';

interface ChoiceProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>): VNode {
  return (
    <div class="segmented" role="group" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </div>
  );
}

export function TextLink({ children, onClick }: { children: ComponentChildren; onClick: () => void }): VNode {
  return (
    <button type="button" class="link" onClick={onClick}>
      {children}
    </button>
  );
}

/** A finding's line of code, where one is known. A report can only name it. */
export function FindingPlace({ finding }: { finding: string }): VNode | null {
  const { host, extras } = useShared();
  const place = extras[finding]?.place;
  if (!place) return null;
  if (!host.editor) return <span class="dim">{place}</span>;
  // The detail pane has the same link, so the list of rows stays one stop for the keyboard.
  return (
    <button type="button" class="link" tabIndex={-1} onClick={() => host.editor?.showCode(finding)}>
      {place}
    </button>
  );
}

/** Zero until the element is on the page. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const measure = (): void => {
      const { clientWidth: width, clientHeight: height } = target;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}
